//! Spells families out as itemsets, straight into their places in the row order.
//!
//! Only families are sorted by count. Itemsets are compared only within a *tie*: the families of one count.

use std::cmp::Reverse;
use std::mem::take;
use std::ops::Range;

use rayon::prelude::*;

use super::Harvest;
use super::found::{Family, Found};
use super::speller::Speller;
use crate::combinations::choose;
use crate::sorting::sort_by;
use crate::{Control, ItemId, Itemsets, Lists, Result};

/// The most families that one task spells out, unless more tie.
const TASK_FAMILIES: usize = 4096;

/// Sorted families lie all over memory, so it is asked for this many ahead.
const LOOK_AHEAD: usize = 8;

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
    longest: usize,
}

/// How much of the result some families make up.
#[derive(Clone, Copy, Default)]
struct Size {
    families: usize,
    itemsets: usize,
    items: usize,
    longest: usize,
}

impl Size {
    fn add(&mut self, more: Self) {
        self.families += more.families;
        self.itemsets += more.itemsets;
        self.items += more.items;
        self.longest = self.longest.max(more.longest);
    }
}

impl Harvest {
    /// The first `most` itemsets in the row order.
    pub fn spell_out(mut self, most: usize, control: &Control) -> Result<Itemsets> {
        control.begin("Sorting", 0);
        let mut families = Vec::with_capacity(self.found.iter().map(Found::len).sum());
        for (task, found) in (0..).zip(&mut self.found) {
            for batch in take(&mut found.families) {
                families.extend(batch.into_iter().map(|family| (family, task)));
                control.check()?;
            }
        }
        sort_by(&mut families, &|a: &Located, b: &Located| b.0.count.total_cmp(&a.0.count), control)?;

        let size_of = |families: &[Located], room: usize| {
            let (mut size, mut by_length) = (Size::default(), Vec::new());
            ties(families).for_each(|tie| size.add(self.size(tie, room - size.itemsets, &mut by_length)));
            control.check().map(|()| size)
        };
        let shares = shares(&families);
        let mut sizes = shares.par_iter().map(|share| size_of(share, most)).collect::<Result<Vec<_>>>()?;
        let mut room = most;
        for (size, share) in sizes.iter_mut().zip(shares) {
            if size.itemsets > room {
                *size = size_of(if room > 0 { share } else { &[] }, room)?;
            }
            room -= size.itemsets;
        }

        let mut counts = vec![0.0; most - room];
        let mut offsets = vec![0; counts.len() + 1];
        let mut items: Vec<ItemId> = bytemuck::zeroed_vec(sizes.iter().map(|size| size.items).sum());
        let mut rest = Part {
            families: &families,
            counts: &mut counts,
            ends: &mut offsets[1..],
            items: &mut items,
            start: 0,
            longest: 0,
        };
        let parts: Vec<Part<'_>> = sizes.into_iter().map(|size| rest.split_off(size)).collect();
        parts.into_par_iter().with_max_len(1).try_for_each(|part| self.fill(part, control))?;
        Ok(Itemsets { items: Lists::from_parts(offsets, items), counts, probabilities: None })
    }

    /// The lengths of a family's members.
    #[inline]
    fn lengths(&self, family: &Family) -> Range<usize> {
        let lengths = self.members.lengths(family.base.len(), family.perfect.len());
        *lengths.start()..lengths.end() + 1
    }

    /// The size of a tie, of which at most `room` itemsets are wanted. `by_length` is all 0, and stays so.
    #[inline]
    fn size(&self, tie: &[Located], room: usize, by_length: &mut Vec<usize>) -> Size {
        let (mut shortest, mut end) = (usize::MAX, 0);
        for (family, _) in tie {
            let lengths = self.lengths(family);
            (shortest, end) = (shortest.min(lengths.start), end.max(lengths.end));
            by_length.resize(by_length.len().max(end), 0);
            for length in lengths {
                let members = choose(family.perfect.len(), length - family.base.len());
                by_length[length] = by_length[length].saturating_add(members);
            }
        }
        let mut size = Size { families: tie.len(), ..Size::default() };
        for (length, members) in (shortest..).zip(&mut by_length[shortest..end]) {
            let taken = take(members).min(room - size.itemsets);
            size.itemsets += taken;
            size.items += taken * length;
            size.longest = if taken > 0 { length } else { size.longest };
        }
        size
    }

    fn fill(&self, part: Part<'_>, control: &Control) -> Result<()> {
        let (mut speller, mut order) = (Speller::default(), Vec::new());
        // The itemsets of a tie, end to end, by their length.
        let mut layers = vec![Vec::new(); part.longest + 1];
        let (mut row, mut written, mut coming) = (0, 0, part.families.iter().skip(LOOK_AHEAD));
        for tie in ties(part.families) {
            let (mut shortest, mut end) = (usize::MAX, 0);
            for (family, task) in tie {
                if let Some((family, task)) = coming.next() {
                    self.found[*task as usize].ask_for(family.base);
                }
                let (found, lengths) = (&self.found[*task as usize], self.lengths(family));
                let lengths = lengths.start.min(layers.len())..lengths.end.min(layers.len());
                (shortest, end) = (shortest.min(lengths.start), end.max(lengths.end));
                speller.load(found.items(family.base), found.items(family.perfect));
                let mut room = part.counts.len() - row;
                for length in lengths {
                    room -= speller.spell(length, room, &mut layers[length], control)?;
                }
            }
            for (length, layer) in (shortest..).zip(&mut layers[shortest..end]) {
                let itemsets = (part.counts.len() - row).min(layer.len() / length);
                let into = &mut part.items[written..][..itemsets * length];
                if tie.len() > 1 && layer.len() > length {
                    self.sort_into(layer, length, &mut order, into, control)?;
                } else {
                    into.copy_from_slice(&layer[..into.len()]);
                }
                layer.clear();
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

/// Cuts sorted families into shares for tasks, between ties.
fn shares(mut families: &[Located]) -> Vec<&[Located]> {
    let (len, mut shares) = ((families.len() / 64).clamp(16, TASK_FAMILIES), Vec::new());
    while let Some((last, _)) = families.get(len - 1).or(families.last()) {
        let (share, rest) =
            families.split_at(families.partition_point(|(family, _)| family.count >= last.count));
        shares.push(share);
        families = rest;
    }
    shares
}

fn ties(families: &[Located]) -> impl Iterator<Item = &[Located]> {
    families.chunk_by(|a, b| a.0.count == b.0.count)
}

impl<'a> Part<'a> {
    fn split_off(&mut self, Size { families, itemsets, items, longest }: Size) -> Self {
        const FITS: &str = "the arrays were sized for all parts";
        self.start += items;
        Self {
            families: self.families.split_off(..families).expect(FITS),
            counts: self.counts.split_off_mut(..itemsets).expect(FITS),
            ends: self.ends.split_off_mut(..itemsets).expect(FITS),
            items: self.items.split_off_mut(..items).expect(FITS),
            start: self.start - items,
            longest,
        }
    }
}
