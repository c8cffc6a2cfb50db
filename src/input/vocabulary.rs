//! Gives each distinct name an id, in the order of first sight.
//!
//! Nearly every look-up is of a small integer or a short word, so those have tables of their own, in which
//! no text is hashed or compared.

use foldhash::HashMap;

use crate::ItemId;

/// Integers below this index a table directly.
const SMALL_INTEGERS: i64 = 1 << 16;
const UNSEEN: ItemId = ItemId(u32::MAX);

/// What an item is called.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Name {
    /// A whole number.
    Integer(i64),
    /// A word, or several.
    Text(String),
    /// The label of something else, which the caller holds at `index`.
    #[allow(missing_docs)]
    Other { label: String, index: usize },
}

/// The names seen so far.
#[derive(Debug, Default)]
pub struct Vocabulary {
    pub(super) names: Vec<Name>,
    small_integers: Vec<ItemId>,
    integers: HashMap<i64, ItemId>,
    short_texts: HashMap<u64, ItemId>,
    texts: HashMap<Box<str>, ItemId>,
}

impl Vocabulary {
    /// The id of an integer.
    #[inline]
    pub fn integer(&mut self, name: i64) -> ItemId {
        match usize::try_from(name).ok().and_then(|index| self.small_integers.get(index)) {
            Some(&id) if id != UNSEEN => id,
            _ => self.new_or_large_integer(name),
        }
    }

    fn new_or_large_integer(&mut self, name: i64) -> ItemId {
        let id = if (0..SMALL_INTEGERS).contains(&name) {
            let index = name as usize;
            self.small_integers.resize(self.small_integers.len().max(index + 1), UNSEEN);
            &mut self.small_integers[index]
        } else {
            self.integers.entry(name).or_insert(UNSEEN)
        };
        if *id == UNSEEN {
            *id = append(&mut self.names, Name::Integer(name));
        }
        *id
    }

    /// The id of a text.
    #[inline]
    pub fn text(&mut self, name: &str) -> ItemId {
        let known = match packed(name.as_bytes()) {
            Some(key) => self.short_texts.get(&key),
            None => self.texts.get(name),
        };
        known.copied().unwrap_or_else(|| self.new_text(name))
    }

    #[cold]
    fn new_text(&mut self, name: &str) -> ItemId {
        let id = self.add(Name::Text(name.into()));
        match packed(name.as_bytes()) {
            Some(key) => self.short_texts.insert(key, id),
            None => self.texts.insert(name.into(), id),
        };
        id
    }

    /// A new id, for a name that the caller knows to be new and will not look up here.
    pub fn add(&mut self, name: Name) -> ItemId {
        append(&mut self.names, name)
    }
}

fn append(names: &mut Vec<Name>, name: Name) -> ItemId {
    names.push(name);
    ItemId(names.len() as u32 - 1)
}

/// A text of one to seven bytes and its length, as one number. Overlapping loads stand in for a loop.
#[inline]
fn packed(text: &[u8]) -> Option<u64> {
    let len = text.len();
    let bytes = match len {
        1..=3 => u64::from(text[0]) | u64::from(text[len / 2]) << 8 | u64::from(text[len - 1]) << 16,
        4..=7 => {
            let (head, tail) = (text.first_chunk()?, text.last_chunk()?);
            u64::from(u32::from_le_bytes(*head)) | u64::from(u32::from_le_bytes(*tail)) << (8 * (len - 4))
        }
        _ => return None,
    };
    Some(bytes | (len as u64) << 56)
}

/// The positions of the names in their natural order: integers first, then texts, in which a run of digits
/// counts as a number, so that `a2` comes before `a10`.
pub fn natural_order(names: &[Name]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_cached_key(|&position| match &names[position] {
        Name::Integer(value) => (0, *value, Vec::new()),
        Name::Text(text) => (1, 0, natural_key(text)),
        Name::Other { label, .. } => (2, 0, natural_key(label)),
    });
    order
}

/// Bytes that sort as the text should: each run of digits is led by its length, and the text breaks ties.
fn natural_key(text: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(2 * text.len() + 8);
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', (run.len() - zeros).min(255) as u8]);
        }
        key.extend(&run[zeros..]);
    }
    key.push(0);
    key.extend(text.as_bytes());
    key
}
