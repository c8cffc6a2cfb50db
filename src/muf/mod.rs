//! The mUF-tree and UF-Evolve, from Wang and Ng, "UF-Evolve: Uncertain Frequent Pattern Mining" (2011).
//!
//! The tree holds every record as a path of labels. Each shuffle brings the common items of two paths to
//! their tops and merges them, which widens labels, and so makes more patterns frequent.
//!
//! | In the paper | Here |
//! |---|---|
//! | the mUF-tree and its header table | `tree`, `header`, `view` |
//! | UF-Construct | `construct` |
//! | within range, common items, overlap, above, shuffle case | `pair` |
//! | maximum attainable peak, UF-Merge | `merge` |
//! | UF-Shuffle, UF-Shuffle_2 | `shuffle`, which finds its pairs through `partner` and `index` |
//! | UF-Mine | `mine`, which collects into `found` and its `prefixes` |
//! | UF-Evolve | `evolve`, which mines only what changed through `records` |

mod construct;
mod evolve;
mod found;
mod header;
mod index;
mod merge;
mod mine;
mod pair;
mod partner;
mod prefixes;
mod records;
mod shuffle;
mod tree;
mod view;

pub use evolve::{EvolveStats, uf_evolve};
pub use found::PatternQuery;
pub use merge::Step;
pub use pair::ShuffleCase;
pub use shuffle::{Shuffle, ShuffleKind, Shuffler};
pub use tree::{MufTree, NodeNumber};
pub use view::{Comparison, HeaderEntry, NodeView};
