//! The mUF-tree's construction, its shuffling and merging, UF-Mine, and the whole of UF-Evolve.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use ufmine::muf::{MufTree, PatternQuery, ShuffleKind, Shuffler, uf_evolve};
use ufmine::{Control, Database, ItemId, RangeLimits, Threshold};

/// 3,000 records of up to `length` skewed items, whose probabilities take so many `values`.
fn records(items: u32, length: usize, values: u32) -> Database {
    let mut random = fastrand::Rng::with_seed(0);
    let mut entry = || {
        let item = random.u32(..items).min(random.u32(..items));
        (ItemId(item), f64::from(random.u32(1..=values)) / f64::from(values))
    };
    Database::from_rows((0..3000).map(|_| (0..length).map(|_| entry()).collect::<Vec<_>>())).unwrap()
}

fn muf(criterion: &mut Criterion) {
    let (control, limits) = (Control::default(), RangeLimits::new(0.3, 0.1).unwrap());
    let query = PatternQuery::new(Threshold::count(3.0).unwrap());
    for (name, database) in [("tenths", records(1000, 10, 10)), ("continuous", records(14, 4, 1_000_000))] {
        let construct = || MufTree::construct(&database, limits, &control).unwrap();
        let mut group = criterion.benchmark_group(format!("muf/{name}"));
        group.sample_size(10);
        group.bench_function("construct", |bencher| bencher.iter(construct));
        for (shuffle, kind) in [("best-pair", ShuffleKind::BestPair), ("every-pair", ShuffleKind::EveryPair)]
        {
            let shuffled = |tree| {
                let mut shuffler = Shuffler::new(tree, kind);
                while shuffler.shuffle(&control, |_, _| ()).unwrap().is_some() {}
                shuffler
            };
            group.bench_function(format!("shuffle and merge/{shuffle}"), |bencher| {
                bencher.iter_batched(construct, shuffled, BatchSize::LargeInput);
            });
            group.bench_function(format!("mine the last tree/{shuffle}"), |bencher| {
                let last = shuffled(construct());
                bencher.iter(|| last.mine(&database, &query, &control).unwrap());
            });
            group.bench_function(format!("evolve/{shuffle}"), |bencher| {
                bencher.iter(|| uf_evolve(&database, &query, limits, kind, &control).unwrap());
            });
        }
        group.finish();
    }
}

criterion_group!(benches, muf);
criterion_main!(benches);
