//! The formats that hold a transaction on each line. A blank line is no transaction.

use super::{Name, NamedRows, Records, Vocabulary, json, probability};
use crate::{Control, Error, ItemId, Result};

/// How a line spells a transaction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Format {
    /// `1 5 7`: certain items between spaces or tabs.
    Fimi,
    /// `1(0.5) 7(0.9)`.
    Spmf,
    /// `a b:0.5 0.9`, or with the sum in the middle, `a b:1.4:0.5 0.9`.
    Pami {
        /// Whether only tabs part the names, which may then hold spaces.
        tabs: bool,
    },
    /// `whole milk,eggs`: certain items in cells, which may be quoted.
    Baskets {
        /// What parts the cells.
        separator: char,
    },
    /// `{"a": 0.5}`, `["a", 7]` or `[["a", 0.5]]`.
    JsonLines {
        /// The keys that are no items.
        ignored: Vec<String>,
    },
}

/// What is wrong with a line.
pub(super) type LineResult<T = ()> = std::result::Result<T, String>;

/// Reads a text. FIMI and SPMF give integers if every name is one in its plain spelling, and in them and in
/// PAMI a `#` that stands alone starts a comment.
pub fn parse(text: &str, format: &Format, control: &Control) -> Result<NamedRows> {
    let mut rows = match format {
        Format::Fimi => each_line(text, control, |line, rows| fimi(uncommented(line), rows))?,
        Format::Spmf => each_line(text, control, |line, rows| spmf(uncommented(line), rows))?,
        Format::Pami { tabs } => each_line(text, control, |line, rows| pami(uncommented(line), *tabs, rows))?,
        Format::Baskets { separator } => return baskets(Records::new(text, *separator)?, control),
        Format::JsonLines { ignored } => {
            return each_line(text, control, |line, rows| json::record(line, ignored, rows));
        }
    };
    let names = &mut rows.vocabulary.names;
    if names.iter().any(|name| matches!(name, Name::Text(_))) {
        for name in names {
            if let Name::Integer(value) = name {
                *name = Name::Text(value.to_string());
            }
        }
    }
    Ok(rows)
}

/// Gives `read` each line that is not blank. It answers whether the line was a transaction.
fn each_line(
    text: &str,
    control: &Control,
    read: impl Fn(&str, &mut NamedRows) -> LineResult<bool>,
) -> Result<NamedRows> {
    let mut rows = NamedRows::default();
    let (mut start, mut number) = (0, 1);
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
        control.check()?;
        let line = text[start..end].trim();
        let at_line = |fault| Error::Input(format!("line {number}: {fault}"));
        if !line.is_empty() && read(line, &mut rows).map_err(at_line)? {
            rows.end_row(number);
        }
        number += usize::from(!text[end..].starts_with("\r\n"));
        start = end + 1;
    }
    Ok(rows)
}

fn uncommented(line: &str) -> &str {
    let bytes = line.as_bytes();
    let is_gap = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let start = memchr::memchr_iter(b'#', bytes).find(|&at| is_gap(at.wrapping_sub(1)) && is_gap(at + 1));
    start.map_or(line, |at| &line[..at])
}

fn fimi(line: &str, rows: &mut NamedRows) -> LineResult<bool> {
    for word in line.split_ascii_whitespace() {
        let item = integer_or_text(word, &mut rows.vocabulary);
        rows.push_certain(item);
    }
    Ok(!line.is_empty())
}

fn spmf(line: &str, rows: &mut NamedRows) -> LineResult<bool> {
    for word in line.split_ascii_whitespace() {
        let open = word.bytes().position(|byte| byte == b'(').filter(|&at| at > 0 && word.ends_with(')'));
        let open = open.ok_or_else(|| format!("expected item(probability), not {}", excerpt(word)))?;
        let item = integer_or_text(&word[..open], &mut rows.vocabulary);
        rows.push(item, number(&word[open + 1..word.len() - 1])?);
    }
    Ok(!line.is_empty())
}

fn pami(line: &str, tabs: bool, rows: &mut NamedRows) -> LineResult<bool> {
    if line.is_empty() {
        return Ok(false);
    }
    let malformed = || format!("expected items:probabilities, not {}", excerpt(line));
    let (names, mut values) = line.split_once(':').ok_or_else(malformed)?;
    if let Some((sum, rest)) = values.split_once(':') {
        probability(sum).ok_or_else(malformed)?;
        values = rest;
    }
    let pair_up = if tabs {
        pair_up(names.split('\t').map(str::trim).filter(|name| !name.is_empty()), values, rows)
    } else {
        pair_up(names.split_ascii_whitespace(), values, rows)
    };
    pair_up.map(|()| true)
}

fn pair_up<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    values: &str,
    rows: &mut NamedRows,
) -> LineResult {
    let values = values.split_ascii_whitespace();
    let mut unpaired = (names.clone(), values.clone());
    loop {
        match (unpaired.0.next(), unpaired.1.next()) {
            (Some(name), Some(value)) => {
                let item = rows.vocabulary.text(name);
                rows.push(item, number(value)?);
            }
            (None, None) => return Ok(()),
            _ => return Err(format!("{} items but {} probabilities", names.count(), values.count())),
        }
    }
}

fn baskets(mut records: Records<'_>, control: &Control) -> Result<NamedRows> {
    let mut rows = NamedRows::default();
    loop {
        control.check()?;
        let mut filled = false;
        let line = records.next_record(|cell| {
            if !cell.is_empty() {
                let item = rows.vocabulary.text(cell);
                rows.push_certain(item);
                filled = true;
            }
        })?;
        match line {
            Some(line) if filled => rows.end_row(line),
            Some(_) => {}
            None => return Ok(rows),
        }
    }
}

/// A word is an integer only in its plain spelling: `7`, but not `007` or `+7`.
#[inline]
fn integer_or_text(word: &str, vocabulary: &mut Vocabulary) -> ItemId {
    let is_plain = matches!(word.as_bytes(), [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] | [b'0']);
    match word.parse() {
        Ok(value) if is_plain => vocabulary.integer(value),
        _ => vocabulary.text(word),
    }
}

#[inline]
fn number(text: &str) -> LineResult<f64> {
    probability(text).ok_or_else(|| format!("{} is not a probability", excerpt(text)))
}

/// The start of a text, in quotes and with control characters spelled out.
fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(40).map_or(text.len(), |(at, _)| at);
    format!("{:?}{}", &text[..end], if end < text.len() { "..." } else { "" })
}
