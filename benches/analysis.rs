//! What follows mining: counting given itemsets, the distribution of a support, and rules.

mod data;

use criterion::{Criterion, criterion_group, criterion_main};
use data::{baskets, mined, shapes};
use ufmine::{Control, ItemId, Keep, Query, Redundant, RuleQuery};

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
