//! Seeded databases that several benchmarks mine.

use ufmine::{Control, Database, ItemId, Itemsets, Query, Threshold};

/// Each row takes one of some fixed patterns, loses a few of its items, and gains as many others.
pub fn baskets(rows: usize, items: u32, patterns: usize, len: usize, is_certain: bool) -> Database {
    let mut random = fastrand::Rng::with_seed(1);
    let patterns: Vec<_> = (0..patterns).map(|_| random.choose_multiple(0..items, len)).collect();
    let mut row = || -> Vec<_> {
        let pattern = &patterns[random.usize(..patterns.len())];
        let entry = |&item: &u32| {
            let item = if random.f64() < 0.8 { item } else { random.u32(..items) };
            (ItemId(item), if is_certain { 1.0 } else { random.f64().powf(0.25) })
        };
        pattern.iter().map(entry).collect()
    };
    Database::from_rows((0..rows).map(|_| row())).unwrap()
}

pub fn shapes() -> [(&'static str, Database, Query); 3] {
    let at = |count| Query::new(Threshold::count(count).unwrap());
    [
        ("sparse", baskets(200_000, 1000, 200, 8, false), at(150.0)),
        ("dense", baskets(50_000, 40, 4, 20, false), at(3000.0)),
        ("certain", baskets(50_000, 100, 10, 14, true), at(1500.0)),
    ]
}

pub fn mined(database: &Database, query: &Query) -> Itemsets {
    ufmine::mine(database, query, &Control::default()).unwrap()
}
