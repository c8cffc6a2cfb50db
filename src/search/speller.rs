//! Lists the members of one family in order. Its loops avoid branches that depend on the items.

use crate::{Control, ItemId, Result};

/// Above every item, and still positive as the `i32` that the oldest vector instructions compare.
const END: ItemId = ItemId(i32::MAX as u32);
/// Up to this length a list is sorted by counting.
const SHORT: usize = 16;

/// Each list rises, and ends with `END`.
#[derive(Default)]
pub struct Speller {
    base: Vec<ItemId>,
    perfect: Vec<ItemId>,
    /// The places in `perfect` of the current member's extensions.
    chosen: Vec<usize>,
}

impl Speller {
    #[inline]
    pub fn load(
        &mut self,
        base: impl ExactSizeIterator<Item = ItemId>,
        perfect: impl ExactSizeIterator<Item = ItemId>,
    ) {
        sort_into(base, &mut self.base);
        sort_into(perfect, &mut self.perfect);
    }

    /// Appends at most `most` members of a length, and returns their number.
    #[inline]
    pub fn spell(
        &mut self,
        length: usize,
        most: usize,
        out: &mut Vec<ItemId>,
        control: &Control,
    ) -> Result<usize> {
        let Self { base, perfect, chosen } = self;
        let (choices, take) = (perfect.len() - 1, length + 1 - base.len());
        if take == 0 && most > 0 {
            out.extend_from_slice(&base[..length]);
            return control.check().map(|()| 1);
        }
        chosen.clear();
        chosen.extend((0..take).chain([choices]));
        for spelled in 1..=most {
            control.check()?;
            let (mut in_base, mut in_chosen) = (0, 0);
            out.extend((0..length).map(|_| {
                let (a, b) = (base[in_base], perfect[chosen[in_chosen]]);
                in_base += usize::from(a < b);
                in_chosen += usize::from(b < a);
                a.min(b)
            }));
            let Some(movable) = (0..take).rfind(|&slot| chosen[slot] + take - slot < choices) else {
                return Ok(spelled);
            };
            let next = chosen[movable] + 1;
            chosen[movable..take].iter_mut().zip(next..).for_each(|(slot, at)| *slot = at);
        }
        Ok(most)
    }
}

#[inline]
fn sort_into(items: impl ExactSizeIterator<Item = ItemId>, sorted: &mut Vec<ItemId>) {
    let len = items.len();
    sorted.clear();
    if len <= 1 || len > SHORT {
        sorted.extend(items);
        sorted.sort_unstable();
        sorted.push(END);
        return;
    }
    // Each item's place is the number of items below it.
    let (mut short, mut places) = ([END; SHORT], [0u32; SHORT]);
    short.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    for item in &short[..len] {
        places
            .iter_mut()
            .zip(short)
            .for_each(|(place, other)| *place += u32::from((item.0 as i32) < other.0 as i32));
    }
    sorted.resize(len + 1, END);
    short[..len].iter().zip(places).for_each(|(&item, place)| sorted[place as usize] = item);
}
