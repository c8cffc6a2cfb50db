//! From transactions whose items have names, as files hold them, to a [`Database`](crate::Database).
//!
//! Names end here: items get their ids in the natural order of their names, so the ids do not depend on the
//! order of the rows, and rows that were written in order need no sorting.
//!
//! ```
//! use ufmine::input::{Format, Name, parse};
//! use ufmine::{Control, Duplicates};
//!
//! let rows = parse("10(0.5) 2(0.4)\n2(0.9)\n", &Format::Spmf, &Control::default())?;
//! let (numbered, names) = rows.number_items();
//! let database = numbered.into_database(Duplicates::Max)?;
//!
//! assert_eq!(names, [Name::Integer(2), Name::Integer(10)]);
//! assert_eq!(database.row(0).probabilities, [0.4, 0.5]);
//! # Ok::<(), ufmine::Error>(())
//! ```

mod cells;
mod json;
mod labels;
mod lines;
mod number;
mod rows;
mod saved;
mod vocabulary;

pub use cells::Records;
pub use labels::Labels;
pub use lines::{Format, parse};
pub use number::{cell_value, probability};
pub use rows::{NamedRows, NumberedRows};
pub use saved::{braced_members, common_order, counted_itemset};
pub use vocabulary::{Name, Vocabulary, natural_order};
