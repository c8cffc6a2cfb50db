//! Complete range mining, and the recount of its patterns, on sparse baskets and on dense scores.

use criterion::{Criterion, criterion_group, criterion_main};
use fastrand::Rng;
use ufmine::{Control, Database, ItemId, KeepRanges, RangeLimits, RangeQuery, Threshold};

/// Baskets of three out of 1,000 groups of four items, with probabilities 0.1, 0.2 ... 1.
fn baskets(random: &mut Rng) -> Database {
    let groups: Vec<[u32; 4]> = (0..1000).map(|_| [(); 4].map(|()| random.u32(..1000))).collect();
    let mut basket = |_| {
        let items = [(); 3].map(|()| groups[(random.f64().powi(2) * 1000.0) as usize]).concat();
        items.into_iter().map(|item| (ItemId(item), f64::from(random.u32(1..=10)) / 10.0)).collect::<Vec<_>>()
    };
    Database::from_rows((0..100_000).map(&mut basket)).unwrap()
}

/// A classifier's scores for 14 labels, most of them small, which rise and fall together.
fn scores(random: &mut Rng) -> Database {
    let mut row = |_| {
        let shared = random.f64();
        (0..14).map(|item| (ItemId(item), (shared * random.f64()).powi(3))).collect::<Vec<_>>()
    };
    Database::from_rows((0..20_000).map(&mut row)).unwrap()
}

fn ranges(criterion: &mut Criterion) {
    let (mut random, control) = (Rng::with_seed(0), Control::default());
    for (name, database, support) in
        [("baskets", baskets(&mut random), 0.001), ("scores", scores(&mut random), 0.01)]
    {
        let threshold = Threshold::support(support, database.len()).unwrap();
        let best = RangeQuery::new(threshold, RangeLimits::new(0.3, 0.1).unwrap());
        let all = RangeQuery { keep: KeepRanges::All, ..best.clone() };
        let stepless = RangeQuery { step: None, ..best.clone() };
        let mine = |query| ufmine::mine_ranges(&database, query, &control).unwrap();

        let mut group = criterion.benchmark_group(format!("ranges/{name}"));
        group.sample_size(10);
        for (variant, query) in [("best", &best), ("all", &all), ("no step", &stepless)] {
            group.bench_function(variant, |bencher| bencher.iter(|| mine(query)));
        }
        group.bench_function("recount", |bencher| {
            let found = mine(&all);
            bencher.iter(|| ufmine::count_ranges(&database, &found.labels, &control).unwrap());
        });
        group.finish();
    }
}

criterion_group!(benches, ranges);
criterion_main!(benches);
