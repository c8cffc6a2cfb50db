//! What follows mining: counting given itemsets, the distribution of a support, and rules.

use criterion::{Criterion, criterion_group, criterion_main};
use ufmine::{Control, Database, ItemId, Itemsets, Keep, Query, Redundant, RuleQuery, Threshold};

/// Each row takes one of some fixed patterns, loses a few of its items, and gains as many others.
fn baskets(rows: usize, items: u32, patterns: usize, len: usize, is_certain: bool) -> Database {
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

fn shapes() -> [(&'static str, Database, Query); 3] {
    let at = |count| Query::new(Threshold::count(count).unwrap());
    [
        ("sparse", baskets(200_000, 1000, 200, 8, false), at(150.0)),
        ("dense", baskets(50_000, 40, 4, 20, false), at(3000.0)),
        ("certain", baskets(50_000, 100, 10, 14, true), at(1500.0)),
    ]
}

fn mined(database: &Database, query: &Query) -> Itemsets {
    ufmine::mine(database, query, &Control::default()).unwrap()
}

fn counting(criterion: &mut Criterion) {
    for (shape, database, query) in shapes() {
        let found = mined(&database, &query);
        criterion.bench_function(&format!("count/{shape}/{}", found.len()), |bencher| {
            bencher.iter(|| ufmine::count(&database, &found.items, &Control::default()).unwrap())
        });
    }
}

fn distribution(criterion: &mut Criterion) {
    let control = Control::default();
    for (shape, database, query) in shapes().into_iter().take(2) {
        let (found, probable) = (mined(&database, &query), Query { min_probability: Some(0.9), ..query });
        criterion.bench_function(&format!("min_probability/{shape}"), |bencher| {
            bencher.iter(|| mined(&database, &probable))
        });
        criterion.bench_function(&format!("spreads/{shape}"), |bencher| {
            bencher.iter(|| ufmine::spreads(&database, &found.items, 0.95, &control).unwrap())
        });
    }
    for rows in [1000, 1_000_000] {
        let database = baskets(rows, 1, 1, 1, false);
        criterion.bench_function(&format!("support_distribution/{rows}"), |bencher| {
            bencher.iter(|| ufmine::support_distribution(&database, &[ItemId(0)], &control).unwrap())
        });
    }
}

fn rules(criterion: &mut Criterion) {
    let [(_, database, query), ..] = shapes();
    let cases = [
        ("all", Keep::All, Redundant::Keep),
        ("not redundant", Keep::All, Redundant::Drop),
        ("of maximal itemsets", Keep::Maximal, Redundant::Keep),
    ];
    for (name, keep, redundant) in cases {
        let found = mined(&database, &Query { keep, ..query.clone() });
        let query = RuleQuery { min_confidence: 0.3, redundant, ..RuleQuery::default() };
        criterion.bench_function(&format!("rules/{name}"), |bencher| {
            bencher.iter(|| ufmine::rules(&database, &found, &query, &Control::default()).unwrap())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = counting, distribution, rules
}
criterion_main!(benches);
