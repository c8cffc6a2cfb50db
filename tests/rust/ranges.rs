use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use ufmine::{
    Control, Database, Error, ItemId, KeepRanges, Label, Lists, Millionths, Range, RangeLimits,
    RangePatterns, RangeQuery, Threshold, count_ranges, mine_ranges,
};

use crate::oracle::{Matrix, database, matrices, seeded};

type Patterns = Vec<(Vec<Label>, u32)>;

fn millionths(probability: f64) -> u32 {
    (probability * 1e6).round_ties_even() as u32
}

fn query(min_count: usize, max_width: f64) -> RangeQuery {
    RangeQuery::new(Threshold::count(min_count as f64).unwrap(), RangeLimits::new(max_width, 0.1).unwrap())
}

fn listed(found: &RangePatterns) -> Patterns {
    found.iter().map(|(labels, count)| (labels.to_vec(), count)).collect()
}

/// Tries every combination of windows on every itemset, and compares their sets of transactions in pairs.
fn brute_force(matrix: &Matrix, query: &RangeQuery) -> Patterns {
    let (width, least) = (query.limits.max_width.0, query.limits.ignore_below.0);
    let value = |row: usize, item: usize| {
        Some(millionths(matrix[row][item])).filter(|&value| matrix[row][item] > 0.0 && value >= least)
    };
    let everyone: BTreeSet<usize> = (0..matrix.len()).collect();
    let mut sets = BTreeMap::from([(vec![], BTreeSet::from([everyone.clone()]))]);
    for item in 0..matrix.first().map_or(0, Vec::len) {
        let starts: BTreeSet<u32> = match query.step.map(millionths).filter(|&step| step <= width) {
            Some(step) => (0..=1_000_000).step_by(step as usize).collect(),
            None => everyone.iter().filter_map(|&row| value(row, item)).collect(),
        };
        for (itemset, shorter) in sets.clone() {
            let mut longer = BTreeSet::new();
            for (rows, start) in
                shorter.iter().flat_map(|rows| starts.iter().map(move |&start| (rows, start)))
            {
                let inside =
                    |row: &usize| value(*row, item).is_some_and(|v| (start..=start + width).contains(&v));
                longer.insert(rows.iter().copied().filter(inside).collect::<BTreeSet<_>>());
            }
            longer.retain(|rows| rows.len() as f64 >= query.threshold.value());
            if !longer.is_empty() {
                sets.insert([itemset, vec![item]].concat(), longer);
            }
        }
    }
    let order = |(labels, count): &(Vec<Label>, u32)| (!count, labels.len(), labels.clone());
    let mut patterns = Patterns::new();
    for (itemset, sets) in sets {
        let label = |rows: &BTreeSet<usize>, item: usize| {
            let values = || rows.iter().filter_map(|&row| value(row, item)).map(Millionths);
            let range = Range { lower: values().min().unwrap(), upper: values().max().unwrap() };
            Label { item: ItemId(item as u32), range }
        };
        let pattern = |rows| (itemset.iter().map(|&item| label(rows, item)).collect(), rows.len() as u32);
        let is_maximal =
            |rows: &&BTreeSet<_>| !sets.iter().any(|other| other.len() > rows.len() && rows.is_subset(other));
        if (query.min_len.unwrap_or(1)..=query.max_len.unwrap_or(usize::MAX)).contains(&itemset.len()) {
            match query.keep {
                KeepRanges::All => patterns.extend(sets.iter().filter(is_maximal).map(pattern)),
                KeepRanges::Best => patterns.extend(sets.iter().map(pattern).min_by_key(order)),
            }
        }
    }
    patterns.sort_by_key(order);
    patterns
}

fn queries(steps: Vec<Option<f64>>, counts: std::ops::Range<usize>) -> impl Strategy<Value = RangeQuery> {
    use prop::sample::select;
    let limits = (select(vec![0.0, 0.1, 0.25, 0.3, 0.33, 0.6, 1.0]), select(vec![0.0, 0.1, 0.5]));
    let lengths =
        select(vec![(None, None), (None, None), (Some(2), None), (None, Some(2)), (Some(3), Some(3))]);
    (counts, limits, select(steps), select(vec![KeepRanges::Best, KeepRanges::All]), lengths).prop_map(
        |(count, (width, least), step, keep, (min_len, max_len))| {
            let limits = RangeLimits::new(width, least).unwrap();
            RangeQuery { limits, step, keep, min_len, max_len, ..query(count, width) }
        },
    )
}

/// Short rows of many items, the same few of which go together, so that the search changes its frame.
fn sparse_matrix(seed: u64) -> Matrix {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut matrix = vec![vec![0.0; 48]; 500];
    for row in &mut matrix {
        let group = 8 * random.usize(..6);
        for _ in 0..3 {
            row[group + random.usize(..8)] = random.u32(1..=10) as f64 / 10.0;
        }
    }
    matrix
}

fn assert_equals_brute_force(matrix: &Matrix, query: &RangeQuery) {
    let (database, control) = (database(matrix), Control::default().with_threads(3));
    let found = mine_ranges(&database, query, &control).unwrap();
    assert_eq!(listed(&found), brute_force(matrix, query));
    assert_eq!(count_ranges(&database, &found.labels, &control).unwrap(), found.counts);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_databases_equal_brute_force(
        matrix in matrices(14, 5),
        query in queries(vec![None, Some(0.05), Some(0.1), Some(0.07)], 1..5),
    ) {
        assert_equals_brute_force(&matrix, &query);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn long_columns_equal_brute_force(matrix in matrices(400, 3), query in queries(vec![Some(0.1), Some(0.25)], 4..30)) {
        prop_assume!(query.step <= Some(query.limits.max_width.probability()));
        assert_equals_brute_force(&matrix, &query);
    }

    #[test]
    fn sparse_databases_equal_brute_force(seed: u64, query in queries(vec![Some(0.1)], 1..4)) {
        assert_equals_brute_force(&sparse_matrix(seed), &query);
    }

    #[test]
    fn any_patterns_are_counted_by_definition_4(matrix in matrices(2000, 6), seed: u64) {
        let (database, mut random) = (database(&matrix), fastrand::Rng::with_seed(seed));
        let mut label = |item: u32| {
            let (lower, width) = (random.u32(..=100) * 10_000, random.choice([0, 1_000, 300_000]).unwrap());
            let range = Range { lower: Millionths(lower), upper: Millionths(lower + width) };
            random.bool().then_some(Label { item: ItemId(item), range })
        };
        let items = 0..database.item_count() as u32;
        let patterns: Lists<Label> = (0..100).map(|_| items.clone().filter_map(&mut label).collect::<Vec<_>>()).collect();
        let holds = |row: &[f64], Label { item, range }: Label| {
            row[item.index()] > 0.0 && (range.lower.0..=range.upper.0).contains(&millionths(row[item.index()]))
        };
        let count = |labels: &[Label]| matrix.iter().filter(|row| labels.iter().all(|&label| holds(row, label))).count() as u32;
        let expected: Vec<_> = patterns.iter().map(count).collect();
        prop_assert_eq!(count_ranges(&database, &patterns, &Control::default()).unwrap(), expected);
    }
}

fn same_rows(items: u32) -> Database {
    Database::from_rows((0..3).map(|_| (0..items).map(|item| (ItemId(item), 0.9)))).unwrap()
}

#[test]
fn too_many_patterns_are_refused_ahead() {
    let lengths = [(None, None), (None, Some(10)), (Some(60), None)];
    for ((min_len, max_len), items) in
        lengths.into_iter().flat_map(|lengths| [(lengths, 70), (lengths, 100_000)])
    {
        let query = RangeQuery { min_len, max_len, ..query(3, 0.3) };
        let outcome = mine_ranges(&same_rows(items), &query, &Control::default());
        assert!(matches!(outcome, Err(Error::Limit { .. })));
    }
}

#[test]
fn a_result_at_the_limit_is_returned() {
    let within =
        |limit| mine_ranges(&same_rows(10), &query(3, 0.3), &Control::default().with_limit(Some(limit)));
    assert_eq!(within(1023).unwrap().len(), 1023);
    assert!(matches!(within(1022), Err(Error::Limit { .. })));
}

#[test]
fn the_longest_patterns_are_found_without_their_subsets() {
    let longest = RangeQuery::MAX_MIN_LEN;
    let query = RangeQuery { min_len: Some(longest), ..query(3, 0.3) };
    assert_eq!(mine_ranges(&same_rows(longest as u32), &query, &Control::default()).unwrap().counts, [3]);
}

#[test]
fn a_cancelled_search_gives_no_result() {
    let control = Control::default();
    control.cancel();
    assert_eq!(mine_ranges(&same_rows(5), &query(3, 0.3), &control), Err(Error::Cancelled));
}
