//! Spells families out as itemsets, straight into their places in the row order.
//!
//! Only families are sorted by count. Itemsets are compared only within a *tie*: the families of one count.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::Harvest;
use super::found::{Family, choose};
use crate::sorting::sort_by;
use crate::{Control, ItemId, Itemsets, Lists, Result};

/// The itemsets that one task spells out.
const TASK_ITEMSETS: usize = 4096;

/// A family, with the task that found it.
type Located = (Family, u32);

/// One task's families, and its share of the result's arrays.
struct Part<'a> {
    families: &'a [Located],
    counts: &'a mut [f64],
    ends: &'a mut [usize],
    items: &'a mut [ItemId],
    /// Where `items` starts in the result.
    start: usize,
}

impl Harvest {
    /// The first `most` itemsets in the row order.
    pub fn spell_out(mut self, most: usize, control: &Control) -> Result<Itemsets> {
        control.begin("Sorting", 0);
        let mut families = Vec::with_capacity(self.found.iter().map(|found| found.families.len()).sum());
        for (task, found) in (0..).zip(&mut self.found) {
            families.extend(std::mem::take(&mut found.families).into_iter().map(|family| (family, task)));
            control.check()?;
        }
        sort_by(&mut families, &|a: &Located, b: &Located| b.0.count.total_cmp(&a.0.count), control)?;

        // The families, itemsets and items of each part.
        let mut sizes = vec![[0; 3]];
        let mut room = most;
        for tie in ties(&families) {
            let (itemsets, items) = self.size(tie, room);
            room -= itemsets;
            let part = sizes.last_mut().expect("there is always a part");
            *part = [part[0] + tie.len(), part[1] + itemsets, part[2] + items];
            if room == 0 {
                break;
            } else if part[1] >= TASK_ITEMSETS {
                sizes.push([0; 3]);
                control.check()?;
            }
        }

        let mut counts = vec![0.0; most - room];
        let mut offsets = vec![0; counts.len() + 1];
        let mut items: Vec<ItemId> = bytemuck::zeroed_vec(sizes.iter().map(|size| size[2]).sum());
        let mut rest = Part {
            families: &families,
            counts: &mut counts,
            ends: &mut offsets[1..],
            items: &mut items,
            start: 0,
        };
        let parts: Vec<Part<'_>> = sizes.into_iter().map(|size| rest.split_off(size)).collect();
        parts.into_par_iter().with_max_len(1).try_for_each(|part| self.fill(part, control))?;
        Ok(Itemsets { items: Lists::from_parts(offsets, items), counts, probabilities: None })
    }

    /// The itemsets and the items in a tie, of which at most `room` itemsets are wanted.
    fn size(&self, tie: &[Located], room: usize) -> (usize, usize) {
        let (mut itemsets, mut items) = (0, 0);
        for length in self.lengths(tie) {
            let layer = self
                .layer(tie, length)
                .map(|(family, _)| choose(family.perfect.len(), length - family.base.len()));
            let taken = layer.fold(0, usize::saturating_add).min(room - itemsets);
            (itemsets, items) = (itemsets + taken, items + taken * length);
        }
        (itemsets, items)
    }

    /// All lengths from the shortest to the longest in a tie.
    #[inline]
    fn lengths(&self, tie: &[Located]) -> std::ops::Range<usize> {
        let each =
            tie.iter().map(|(family, _)| self.members.lengths(family.base.len(), family.perfect.len()));
        let (least, most) =
            each.fold((usize::MAX, 0), |(least, most), own| (least.min(*own.start()), most.max(*own.end())));
        least..most + 1
    }

    /// The families of a tie that have members of one length.
    #[inline]
    fn layer<'a>(&self, tie: &'a [Located], length: usize) -> impl Iterator<Item = &'a Located> + Clone {
        tie.iter().filter(move |(family, _)| {
            self.members.lengths(family.base.len(), family.perfect.len()).contains(&length)
        })
    }

    fn fill(&self, part: Part<'_>, control: &Control) -> Result<()> {
        let (mut speller, mut unsorted, mut order) = (Speller::default(), Vec::new(), Vec::new());
        let (mut row, mut written) = (0, 0);
        for tie in ties(part.families) {
            for length in self.lengths(tie) {
                let room = part.counts.len() - row;
                let mut families = 0;
                unsorted.clear();
                for &(family, task) in self.layer(tie, length).filter(|_| room > 0) {
                    let found = &self.found[task as usize];
                    speller.load(found.items(family.base), found.items(family.perfect));
                    speller.spell(length, room, &mut unsorted, control)?;
                    families += 1;
                }
                let itemsets = room.min(unsorted.len() / length);
                let into = &mut part.items[written..][..itemsets * length];
                if families > 1 {
                    self.sort_into(&unsorted, length, &mut order, into, control)?;
                } else {
                    into.copy_from_slice(&unsorted);
                }
                for _ in 0..itemsets {
                    written += length;
                    (part.counts[row], part.ends[row]) = (tie[0].0.count, part.start + written);
                    row += 1;
                }
            }
        }
        Ok(())
    }

    /// Sorts itemsets of one length, and copies as many as fit.
    fn sort_into(
        &self,
        unsorted: &[ItemId],
        length: usize,
        order: &mut Vec<(Reverse<u64>, usize)>,
        into: &mut [ItemId],
        control: &Control,
    ) -> Result<()> {
        let itemset = |at: usize| &unsorted[at * length..][..length];
        order.clear();
        order.extend(unsorted.chunks_exact(length).map(|items| Reverse(self.sort_key(items))).zip(0..));
        sort_by(
            order,
            &|a: &(_, usize), b: &(_, usize)| a.0.cmp(&b.0).then_with(|| itemset(a.1).cmp(itemset(b.1))),
            control,
        )?;
        into.chunks_exact_mut(length)
            .zip(order.iter())
            .for_each(|(into, &(_, at))| into.copy_from_slice(itemset(at)));
        Ok(())
    }

    /// A number that falls as itemsets of one length rise, and settles most comparisons: a bit for each of
    /// the first 64 items if there are few, and otherwise as many of the itemset's items as fit.
    #[inline]
    fn sort_key(&self, items: &[ItemId]) -> u64 {
        let ranks = items.iter().map(|item| self.ranks[item.index()]);
        if self.ranked <= 96 {
            ranks.fold(0, |key, rank| key | (1u64 << 63).checked_shr(rank).unwrap_or(0))
        } else {
            let bits = self.ranked.ilog2() + 1;
            !ranks.take((64 / bits) as usize).fold(0, |key, rank| key << bits | u64::from(rank))
        }
    }
}

fn ties(families: &[Located]) -> impl Iterator<Item = &[Located]> {
    families.chunk_by(|a, b| a.0.count == b.0.count)
}

impl<'a> Part<'a> {
    fn split_off(&mut self, [families, itemsets, items]: [usize; 3]) -> Self {
        const FITS: &str = "the arrays were sized for all parts";
        self.start += items;
        Self {
            families: self.families.split_off(..families).expect(FITS),
            counts: self.counts.split_off_mut(..itemsets).expect(FITS),
            ends: self.ends.split_off_mut(..itemsets).expect(FITS),
            items: self.items.split_off_mut(..items).expect(FITS),
            start: self.start - items,
        }
    }
}

/// Lists the members of one family in order.
#[derive(Default)]
struct Speller {
    base: Vec<ItemId>,
    perfect: Vec<ItemId>,
    chosen: Vec<usize>,
}

impl Speller {
    #[inline]
    fn load(&mut self, base: impl Iterator<Item = ItemId>, perfect: impl Iterator<Item = ItemId>) {
        self.base.clear();
        self.base.extend(base);
        self.base.sort_unstable();
        self.perfect.clear();
        self.perfect.extend(perfect);
        self.perfect.sort_unstable();
    }

    /// Appends the first `most` members of a length.
    #[inline]
    fn spell(&mut self, length: usize, most: usize, out: &mut Vec<ItemId>, control: &Control) -> Result<()> {
        let Self { base, perfect, chosen } = self;
        let take = length - base.len();
        if take == 0 {
            out.extend_from_slice(base);
            return control.check();
        }
        chosen.clear();
        chosen.extend(0..take);
        for _ in 0..most {
            control.check()?;
            let mut from_base = base.iter().copied().peekable();
            for &at in chosen.iter() {
                out.extend(std::iter::from_fn(|| from_base.next_if(|&item| item < perfect[at])));
                out.push(perfect[at]);
            }
            out.extend(from_base);
            let Some(movable) = (0..take).rfind(|&slot| chosen[slot] + take - slot < perfect.len()) else {
                break;
            };
            let next = chosen[movable] + 1;
            chosen[movable..].iter_mut().zip(next..).for_each(|(slot, at)| *slot = at);
        }
        Ok(())
    }
}
