//! Hash-tree counting, with and without decremental pruning.

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use ufmine::apriori::{Decremental, Pass};
use ufmine::{Control, Database, ItemId, Query, Threshold, UApriori};

const ROWS: usize = 20_000;
const ITEMS: u32 = 1000;

/// Each row has four of 300 patterns of likely items, some far more often than others, and 50 unlikely items.
fn bimodal() -> Database {
    let mut random = fastrand::Rng::with_seed(0);
    let patterns: Vec<Vec<u32>> = (0..300).map(|_| (0..6).map(|_| random.u32(..ITEMS)).collect()).collect();
    let row = |_| {
        let mut entries: Vec<_> =
            (0..50).map(|_| (ItemId(random.u32(..ITEMS)), 0.2 * random.f64())).collect();
        for _ in 0..4 {
            let pattern = &patterns[(random.f64().powi(2) * patterns.len() as f64) as usize];
            let kept = &pattern[random.usize(..3)..];
            entries.extend(kept.iter().map(|&item| (ItemId(item), 0.8 + 0.2 * random.f64())));
        }
        entries
    };
    Database::from_rows((0..ROWS).map(row)).unwrap()
}

fn counting(criterion: &mut Criterion) {
    let (database, control) = (bimodal(), Control::default().with_threads(1));
    let query = Query::new(Threshold::support(0.01, ROWS).unwrap());
    let modes = [
        ("plain", None),
        ("counters", Some(Decremental::Counters)),
        ("by-item", Some(Decremental::ByItem)),
        ("hash-tree", Some(Decremental::HashTree)),
    ];
    for (name, levels, max_len) in
        [("apriori/pairs", 2..=2, Some(2)), ("apriori/longer", 3..=usize::MAX, None)]
    {
        let mut group = criterion.benchmark_group(name);
        group
            .sample_size(10)
            .warm_up_time(Duration::from_millis(300))
            .measurement_time(Duration::from_secs(1));
        for (mode, decremental) in modes {
            let (miner, query) =
                (UApriori { decremental, ..UApriori::default() }, Query { max_len, ..query.clone() });
            let time_of_levels = |_| {
                let (_, stats) = miner.mine(&database, &query, &control).unwrap();
                let timed = stats.passes().filter(|pass| levels.contains(&pass.level));
                timed.map(|pass: &Pass| pass.time).sum::<Duration>()
            };
            group.bench_function(mode, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(time_of_levels).sum())
            });
        }
    }
}

criterion_group!(benches, counting);
criterion_main!(benches);
