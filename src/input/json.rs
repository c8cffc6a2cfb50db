//! A line of JSON as a transaction. Entries go straight into the rows, with no tree built on the way.

use std::fmt;

use serde_core::de::{
    DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor,
};

use super::lines::LineResult;
use super::{NamedRows, cell_value};
use crate::ItemId;

/// Reads `{"a": 0.5}`, `["a", 7]` or `[["a", 0.5]]` into the current row.
pub(super) fn record(line: &str, ignored: &[String], rows: &mut NamedRows) -> LineResult<bool> {
    let mut parser = serde_json::Deserializer::from_str(line);
    let outcome = parser.deserialize_any(Record { ignored, rows }).and_then(|()| parser.end());
    outcome.map(|()| true).map_err(|fault| fault.to_string().replace(" at line 1 column", " at column"))
}

/// Lets a visitor take whatever value comes next.
struct Any<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Any<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_any(self.0)
    }
}

struct Record<'a> {
    ignored: &'a [String],
    rows: &'a mut NamedRows,
}

impl<'de> Visitor<'de> for Record<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key_seed(Any(Item { ignored: self.ignored, rows: self.rows }))? {
            match key {
                Some(item) => self.rows.push(item, map.next_value_seed(Any(Probability))?.unwrap_or(0.0)),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(entry) = entries.next_element_seed(Any(Item { ignored: &[], rows: self.rows }))? {
            entry.into_iter().for_each(|item| self.rows.push_certain(item));
        }
        Ok(())
    }
}

/// Gives the id of a name, or nothing for a name that is ignored and for a pair, which it stores itself.
struct Item<'a> {
    ignored: &'a [String],
    rows: &'a mut NamedRows,
}

impl<'de> Visitor<'de> for Item<'_> {
    type Value = Option<ItemId>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an item's name, or [name, probability]")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok((!self.ignored.iter().any(|key| key == name)).then(|| self.rows.vocabulary.text(name)))
    }

    fn visit_i64<E: Error>(self, name: i64) -> Result<Self::Value, E> {
        Ok(Some(self.rows.vocabulary.integer(name)))
    }

    fn visit_u64<E: Error>(self, name: u64) -> Result<Self::Value, E> {
        self.visit_i64(name.try_into().map_err(|_| E::custom(format!("{name} is too large for a name")))?)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Self::Value, A::Error> {
        let item = pair.next_element_seed(Any(Item { ignored: &[], rows: self.rows }))?.flatten();
        let entry = item.zip(pair.next_element_seed(Any(Probability))?.flatten());
        let (item, probability) = entry.ok_or_else(|| A::Error::custom("expected [name, probability]"))?;
        self.rows.push(item, probability);
        Ok(None)
    }
}

/// Gives a number, or nothing for `null`.
struct Probability;

impl Visitor<'_> for Probability {
    type Value = Option<f64>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a probability (ignore= leaves out a key that holds none)")
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Some(value))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Some(value as f64))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Some(value as f64))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Some(value.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let value = cell_value(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))?;
        Ok(Some(value).filter(|value| !value.is_nan()))
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(None)
    }
}
