//! Numbers the distinct labels of a column, in the order of first sight.
//!
//! Ids come in runs and mostly rise, and as long as they do, no table is needed to know that one is new.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

/// The labels seen so far. They stay where the caller holds them.
#[derive(Debug, Default)]
pub struct Labels<'a> {
    seen: Vec<&'a str>,
    /// Empty until a label fails to rise.
    codes: HashMap<Key<'a>, u32>,
    last: Option<(Key<'a>, u32)>,
}

impl<'a> Labels<'a> {
    /// The position of a label among the distinct ones.
    #[inline(always)]
    pub fn code(&mut self, label: &'a str) -> u32 {
        let key = Key::new(label);
        if let Some((last, code)) = self.last
            && last == key
        {
            return code;
        }
        let code = self.codes.get(&key).copied().unwrap_or_else(|| self.unlisted(key));
        self.last = Some((key, code));
        code
    }

    /// The distinct labels, by code.
    pub fn distinct(&self) -> &[&'a str] {
        &self.seen
    }

    fn unlisted(&mut self, key: Key<'a>) -> u32 {
        let next = self.seen.len() as u32;
        let rises = |last: &&str| (last.len(), *last) < (key.text.len(), key.text);
        if !(self.codes.is_empty() && self.seen.last().is_none_or(rises)) {
            if self.codes.is_empty() {
                self.codes.extend(self.seen.iter().map(|label| Key::new(label)).zip(0..));
            }
            let code = *self.codes.entry(key).or_insert(next);
            if code != next {
                return code;
            }
        }
        self.seen.push(key.text);
        next
    }
}

/// A label with a copy of its two ends. They are all of a short one, which is thus compared without a visit to
/// the distant row where it was first seen.
#[derive(Debug, Clone, Copy)]
struct Key<'a> {
    ends: (u64, u64),
    text: &'a str,
}

impl<'a> Key<'a> {
    #[inline(always)]
    fn new(text: &'a str) -> Self {
        let (bytes, len) = (text.as_bytes(), text.len());
        let word =
            |at: usize| bytes[at..].first_chunk().map_or(0, |&word| u64::from(u32::from_le_bytes(word)));
        // Overlapping loads cover any length up to 16, where a branch on it could not be predicted.
        let ends = if len >= 4 {
            let step = if len >= 8 { 4 } else { 0 };
            (word(0) | word(step) << 32, word(len - 4 - step) | word(len - 4) << 32)
        } else if let Some((&first, &last)) = bytes.first().zip(bytes.last()) {
            (u32::from_le_bytes([first, bytes[len / 2], last, 0]).into(), 0)
        } else {
            (0, 0)
        };
        Self { ends, text }
    }

    #[inline(always)]
    fn is_short(&self) -> bool {
        self.text.len() <= size_of_val(&self.ends)
    }
}

impl PartialEq for Key<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        // One branch for all three, as any one alone is hard to predict.
        let alike = (self.ends.0 == other.ends.0)
            & (self.ends.1 == other.ends.1)
            & (self.text.len() == other.text.len());
        alike && (self.is_short() || self.text == other.text)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_short() { self.ends.hash(state) } else { self.text.hash(state) }
    }
}
