//! The default engine: its layouts, its options, and its dense kernel on each SIMD level.

mod data;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use data::{baskets, mined, shapes};
use fearless_simd::Level;
use ufmine::{Control, Database, Engine, ItemId, Keep, Layout, Query, Threshold};

fn mining(criterion: &mut Criterion) {
    let small = ("100 rows", baskets(100, 20, 4, 5, false), Query::new(Threshold::count(5.0).unwrap()));
    for (shape, database, all) in shapes().into_iter().chain([small]) {
        let top = Query { top_k: Some(mined(&database, &all).len()), ..Query::default() };
        let [closed, maximal] = [Keep::Closed, Keep::Maximal].map(|keep| Query { keep, ..all.clone() });
        let mut group = criterion.benchmark_group(format!("mine/{shape}"));
        group.sample_size(10);
        for (name, query) in [("all", all), ("top_k", top), ("closed", closed), ("maximal", maximal)] {
            group.bench_function(name, |bencher| bencher.iter(|| mined(&database, &query)));
        }
        group.bench_function("construct", |bencher| {
            bencher.iter(|| Database::from_rows(database.rows().map(|row| row.entries())).unwrap())
        });
    }
}

/// All pairs of a full matrix on one thread, none of them frequent. An element is one multiply-add.
fn dense_kernel(criterion: &mut Criterion) {
    let (rows, columns, mut random) = (2016, 2000, fastrand::Rng::with_seed(0));
    let row = |_| (0..columns).map(|item| (ItemId(item), 0.4 + 0.2 * random.f64())).collect::<Vec<_>>();
    let database = Database::from_rows((0..rows).map(row)).unwrap();
    let query = Query::new(Threshold::support(0.4, rows).unwrap());

    let best = Level::new();
    let mut levels = vec![("best", Some(best)), ("scalar", Some(Level::fallback()))];
    #[cfg(target_arch = "x86_64")]
    levels.extend([("avx2", best.as_avx2().map(Level::Avx2)), ("sse2", best.as_sse2().map(Level::Sse2))]);
    let mut group = criterion.benchmark_group("dense kernel");
    group
        .sample_size(10)
        .throughput(Throughput::Elements(rows as u64 * u64::from(columns * (columns - 1) / 2)));
    for (name, simd) in levels.into_iter().filter_map(|(name, level)| Some((name, level?))) {
        let (engine, control) = (Engine { simd, layout: Layout::Dense }, Control::default().with_threads(1));
        group.bench_function(name, |bencher| {
            bencher.iter(|| engine.mine(&database, &query, &control).unwrap())
        });
    }
}

criterion_group!(benches, mining, dense_kernel);
criterion_main!(benches);
