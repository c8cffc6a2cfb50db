//! Splits delimited text whose lines may differ in length, which readers of tables refuse.
//!
//! Quotes work as in a spreadsheet: they count only at the start of a cell, and `""` stands for one.

use std::borrow::Cow;

use crate::Result;
use crate::error::require;

/// A cursor over the records of a text. A record is a line, unless a quoted cell holds a line break.
#[derive(Debug)]
pub struct Records<'a> {
    rest: &'a str,
    separator: u8,
    line: usize,
}

impl<'a> Records<'a> {
    /// The separator must be an ASCII character other than a quote or a line break.
    pub fn new(text: &'a str, separator: char) -> Result<Self> {
        require!(
            separator.is_ascii() && !"\"\r\n".contains(separator),
            "{separator:?} cannot separate cells"
        );
        Ok(Self { rest: text, separator: separator as u8, line: 1 })
    }

    /// The text that has not been read.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Passes on each cell of the next record, trimmed, and returns the number of the record's first line.
    /// Empty lines are no records.
    #[inline]
    pub fn next_record(&mut self, mut cell: impl FnMut(&str)) -> Result<Option<usize>> {
        while self.skip_line_break() {}
        if self.rest.is_empty() {
            return Ok(None);
        }
        let line = self.line;
        loop {
            let start = self.rest.bytes().position(|byte| byte != b' ').unwrap_or(0);
            match self.rest[start..].strip_prefix('"') {
                Some(inside) => cell(self.quoted(inside)?.trim()),
                None => cell(self.unquoted().trim()),
            }
            if self.rest.as_bytes().first() != Some(&self.separator) {
                self.skip_line_break();
                return Ok(Some(line));
            }
            self.rest = &self.rest[1..];
        }
    }

    fn skip_line_break(&mut self) -> bool {
        let len = match self.rest.as_bytes() {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => return false,
        };
        (self.rest, self.line) = (&self.rest[len..], self.line + 1);
        true
    }

    #[inline]
    fn unquoted(&mut self) -> &'a str {
        let end = memchr::memchr3(self.separator, b'\n', b'\r', self.rest.as_bytes());
        let cell;
        (cell, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        cell
    }

    /// Reads a quoted cell, given the text after its opening quote.
    fn quoted(&mut self, inside: &'a str) -> Result<Cow<'a, str>> {
        let mut quotes = memchr::memchr_iter(b'"', inside.as_bytes());
        let mut escaped = false;
        let end = loop {
            let quote = quotes.next();
            require!(quote.is_some(), "line {}: a quote is never closed", self.line);
            match quote {
                Some(at) if !inside[at + 1..].starts_with('"') => break at,
                _ => escaped = quotes.next().is_some(),
            }
        };
        let cell = &inside[..end];
        let opened = self.line;
        self.line += cell.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = &inside[end + 1..];
        let tail = self.unquoted();
        // A quote that a later line closes in the middle of a cell has swallowed the lines between.
        require!(opened == self.line || tail.trim().is_empty(), "line {opened}: a quote is never closed");
        Ok(if escaped || !tail.is_empty() { (cell.replace("\"\"", "\"") + tail).into() } else { cell.into() })
    }
}
