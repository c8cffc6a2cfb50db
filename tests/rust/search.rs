//! The default engine against brute force, in every layout and on every SIMD level of this machine.

use fearless_simd::Level;
use proptest::prelude::*;
use proptest::sample::Index;
use ufmine::{Control, Database, Engine, Error, ItemId, Itemsets, Keep, Layout, Query, Threshold};

use crate::oracle::{
    Counts, Matrix, all_counts, assert_same, chances, database, frequent, matrices, seeded, tie,
};

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::fallback()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2),
        ]
        .into_iter()
        .flatten(),
    );
    levels
}

fn layouts() -> [Engine; 6] {
    let [short_tail, all_tail] = [4, usize::MAX].map(Layout::SparseWithTail);
    [Layout::Cheapest, Layout::Sparse, short_tail, all_tail, Layout::Dense, Layout::Cube]
        .map(|layout| Engine { layout, ..Engine::default() })
}

fn engines() -> Vec<Engine> {
    let on_level =
        |simd| [Layout::Dense, Layout::Cube, Layout::SparseWithTail(6)].map(|layout| Engine { simd, layout });
    levels().into_iter().flat_map(on_level).chain(layouts()).collect()
}

fn at_count(min_count: f64) -> Query {
    Query::new(Threshold::count(min_count).unwrap())
}

fn mine(database: &Database, query: &Query) -> ufmine::Result<Itemsets> {
    ufmine::mine(database, query, &Control::default())
}

/// The chance that at least `k` of these independent events happen.
fn chance_of_at_least(chances: &[f64], k: usize) -> f64 {
    let mut masses = vec![1.0];
    for chance in chances {
        masses.push(0.0);
        for at in (0..masses.len()).rev() {
            masses[at] = masses[at] * (1.0 - chance) + if at > 0 { masses[at - 1] * chance } else { 0.0 };
        }
    }
    masses.iter().skip(k).sum()
}

/// What a query without `top_k` means, read straight from its definition.
fn answer(matrix: &Matrix, counts: &Counts, query: &Query) -> Counts {
    let min_count = query.threshold.map_or(0.0, Threshold::value) * (1.0 - 1e-9);
    let mut passing = counts.clone();
    passing.retain(|items, count| {
        let held = |group: &[ItemId]| items.iter().filter(|item| group.contains(item)).count();
        (query.min_len.unwrap_or(1)..=query.max_len.unwrap_or(usize::MAX)).contains(&items.len())
            && query.include.iter().all(|item| items.contains(item))
            && held(&query.exclude) == 0
            && query.exclusive.iter().all(|group| held(group) <= 1)
            && query.min_probability.map_or(*count >= min_count, |share| {
                chance_of_at_least(&chances(matrix, items), min_count.ceil() as usize) >= share - 1e-12
            })
    });
    let mut kept = passing.clone();
    kept.retain(|items, count| {
        let mut supersets = passing
            .iter()
            .filter(|(other, _)| other.len() > items.len() && items.iter().all(|item| other.contains(item)));
        match query.keep {
            Keep::All => true,
            Keep::Closed => !supersets.any(|(_, other)| *other >= *count * (1.0 - 1e-9)),
            Keep::Maximal => supersets.next().is_none(),
        }
    });
    kept
}

/// A valid query on `items` items, in which each option is sometimes used.
fn random_query(seed: u64, items: usize, min_count: f64) -> Query {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut unused: Vec<_> = (0..items as u32).map(ItemId).collect();
    random.shuffle(&mut unused);
    let mut query = at_count(min_count);
    for list in [&mut query.include, &mut query.exclude] {
        list.extend((0..[0, 0, 0, 1, 2][random.usize(..5)]).filter_map(|_| unused.pop()));
    }
    for _ in 0..[0, 0, 1, 2][random.usize(..4)] {
        let mut group = random.choose_multiple(unused.iter().copied(), 3);
        group.extend(query.include.first().filter(|_| random.u8(..4) == 0));
        query.exclusive.push(group);
    }
    query.min_len = (random.u8(..3) == 0).then(|| random.usize(1..=6));
    query.max_len = (random.u8(..3) == 0)
        .then(|| query.min_len.unwrap_or(1).max(query.include.len()) + random.usize(..3));
    query.keep = [Keep::All, Keep::Closed, Keep::Maximal][random.usize(..3)];
    query.min_probability = (random.u8(..4) == 0).then(|| [0.05, 0.3, 0.5, 0.9][random.usize(..4)]);
    query
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_engine_equals_brute_force_at_a_tie(matrix in matrices(70, 9), pick: Index) {
        let (counts, database) = (all_counts(&matrix), database(&matrix));
        let min_count = tie(&counts, pick);
        for engine in engines() {
            let found = engine.mine(&database, &at_count(min_count), &Control::default()).unwrap();
            assert_same(&found, &frequent(&counts, min_count));
        }
    }

    #[test]
    fn top_k_is_the_start_of_the_whole_result(matrix in matrices(20, 8), k in 1..200usize, seed: u64, pick: Index) {
        prop_assume!(!matrix.is_empty());
        let (counts, database) = (all_counts(&matrix), database(&matrix));
        let mut query = random_query(seed, matrix[0].len(), tie(&counts, pick));
        if seed % 2 == 0 {
            query = Query { threshold: None, keep: Keep::All, min_probability: None, ..query };
        }
        let mut expected: Vec<_> = answer(&matrix, &counts, &query).into_iter().collect();
        expected.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.len().cmp(&b.0.len())));
        let found = mine(&database, &Query { top_k: Some(k), ..query }).unwrap();
        prop_assert_eq!(found.len(), k.min(expected.len()));
        let sums_are_exact = matrix.iter().flatten().all(|p| (p * 4.0).fract() == 0.0);
        for ((items, count), (expected_items, expected_count)) in found.iter().zip(&expected) {
            prop_assert!((count - expected_count).abs() <= 1e-12 * count && (count - counts[items]).abs() <= 1e-12 * count);
            prop_assert!(!sums_are_exact || items == expected_items);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_mix_of_options_equals_brute_force(matrix in matrices(12, 7), pick: Index, seed: u64) {
        prop_assume!(!matrix.is_empty());
        let (counts, database) = (all_counts(&matrix), database(&matrix));
        let query = random_query(seed, matrix[0].len(), tie(&counts, pick));
        let expected = answer(&matrix, &counts, &query);
        for engine in layouts() {
            assert_same(&engine.mine(&database, &query, &Control::default()).unwrap(), &expected);
        }
    }
}

/// Rows with item `i` about `density / (1 + skew * i)` of the time.
fn skewed(rows: usize, items: usize, density: f64, skew: f64, certain: bool) -> Matrix {
    let mut random = fastrand::Rng::with_seed(rows as u64);
    let mut cell = |item: usize| match random.f64() < density / (1.0 + skew * item as f64) {
        true if certain => 1.0,
        true => random.f64().sqrt(),
        false => 0.0,
    };
    (0..rows).map(|_| (0..items).map(&mut cell).collect()).collect()
}

/// A plain depth-first search, for more items than brute force can take.
fn grow(matrix: &Matrix, prefix: Vec<ItemId>, rows: &[(usize, f64)], min_count: f64, found: &mut Counts) {
    for item in prefix.last().map_or(0, |last| last.index() + 1)..matrix[0].len() {
        let rows: Vec<_> = rows
            .iter()
            .map(|&(row, weight)| (row, weight * matrix[row][item]))
            .filter(|row| row.1 > 0.0)
            .collect();
        let count = rows.iter().map(|row| row.1).sum::<f64>();
        if count >= min_count * (1.0 - 1e-9) {
            let itemset = [&prefix[..], &[ItemId(item as u32)]].concat();
            found.insert(itemset.clone(), count);
            grow(matrix, itemset, &rows, min_count, found);
        }
    }
}

fn searched(matrix: &Matrix, min_count: f64) -> Counts {
    let (rows, mut found): (Vec<_>, _) = ((0..matrix.len()).map(|row| (row, 1.0)).collect(), Counts::new());
    grow(matrix, Vec::new(), &rows, min_count, &mut found);
    found
}

#[test]
fn many_blocks_bands_and_threads_give_the_same_bits() {
    let cases = [
        (skewed(70_000, 12, 0.9, 0.2, false), 1500.0),
        (skewed(70_000, 14, 0.9, 0.4, true), 300.0),
        // Most pairs of its dense tables are given up early, and some are barely frequent.
        (skewed(9_000, 16, 0.45, 0.02, false), 150.0),
        (skewed(3_000, 150, 0.7, 0.1, false), 25.0),
        (skewed(300, 1_500, 0.5, 0.2, true), 3.0),
    ];
    for (matrix, min_count) in cases {
        let (database, expected) = (database(&matrix), searched(&matrix, min_count));
        let top = Query { top_k: Some(expected.len()), ..Query::default() };
        for (engine, query) in layouts()
            .map(|engine| (engine, at_count(min_count)))
            .into_iter()
            .chain([(Engine::default(), top)])
        {
            let [one, two, five] = [1, 2, 5].map(|threads| {
                engine.mine(&database, &query, &Control::default().with_threads(threads)).unwrap()
            });
            assert_same(&one, &expected);
            assert!(one == two && one == five);
        }
    }
}

#[test]
fn a_pair_that_comes_last_and_ties_is_not_given_up() {
    // Items 1 to 3 occur with item 0 throughout, but with one another only in the last rows.
    let row = |at: usize| match at {
        ..7_960 => (0..4).map(|item| f64::from(item == 0 || at % 199 == item) * 0.9).collect(),
        _ => vec![0.9; 4],
    };
    let mut matrix: Matrix = (0..8_000).map(row).collect();
    // Now item 0 is the rarest, and so the prefix of the others.
    matrix.extend((0..24_000).map(|at| (0..4).map(|item| f64::from(at % 3 + 1 == item)).collect()));
    let counts = all_counts(&matrix);
    let min_count = counts[&[0, 1, 2].map(ItemId).to_vec()];
    let engine = Engine { layout: Layout::Dense, ..Engine::default() };
    let found = engine.mine(&database(&matrix), &at_count(min_count), &Control::default()).unwrap();
    assert_same(&found, &frequent(&counts, min_count));
}

#[test]
fn rows_of_every_length_are_sorted_and_projected() {
    let mut random = fastrand::Rng::with_seed(0);
    let mut row = |length: usize| {
        let mut cells: Vec<f64> =
            (0..90).map(|at| if at < length { 0.3 * random.f64() } else { 0.0 }).collect();
        random.shuffle(&mut cells);
        cells
    };
    let matrix: Matrix = (0..=90).map(&mut row).collect();
    let expected = searched(&matrix, 0.115);
    assert!(expected.keys().any(|items| items.len() == 3));
    for simd in levels() {
        let engine = Engine { simd, layout: Layout::SparseWithTail(80) };
        assert_same(
            &engine.mine(&database(&matrix), &at_count(0.115), &Control::default()).unwrap(),
            &expected,
        );
    }
}

#[test]
fn items_that_share_bits_of_the_pair_graph_are_told_apart() {
    // Each item is frequent with its neighbours on a ring, and some neighbours with items 4,096 further on.
    let rows = (0..10_000).flat_map(|item| [[item, item + 1, item + 2], [item, item + 1, item + 4098]]);
    let rows: Vec<_> = rows.map(|row| row.map(|item| ItemId(item % 10_000))).collect();
    let mut expected = Counts::new();
    for (row, subset) in rows.iter().flat_map(|row| (1..8).map(move |subset| (row, subset))) {
        let mut items: Vec<_> = (0..3).filter(|at| subset >> at & 1 == 1).map(|at| row[at]).collect();
        items.sort();
        *expected.entry(items).or_default() += 0.5_f64.powi(u32::count_ones(subset) as i32);
    }
    let stored = Database::from_rows(rows.iter().map(|row| row.map(|item| (item, 0.5)))).unwrap();
    assert_same(&mine(&stored, &at_count(0.125)).unwrap(), &expected);
}

#[test]
fn screening_by_bytes_loses_no_pair_at_a_tie() {
    for certain in [false, true] {
        let matrix = skewed(2500, 300, 0.3, 0.005, certain);
        let stored = database(&matrix);
        let columns: Vec<Vec<f64>> = (0..300).map(|item| chances(&matrix, &[ItemId(item)])).collect();
        let mut counts = Counts::new();
        for (a, first) in (0..).map(ItemId).zip(&columns) {
            counts.insert(vec![a], first.iter().sum());
            for (b, second) in (0..a.0).map(ItemId).zip(&columns) {
                counts.insert(vec![b, a], first.iter().zip(second).map(|(p, q)| p * q).sum());
            }
        }
        let mut falling: Vec<f64> = counts.values().copied().collect();
        falling.sort_by(|a, b| b.total_cmp(a));
        // At the lower threshold so many pairs pass the screen that it is given up.
        for (simd, min_count) in
            levels().into_iter().flat_map(|simd| [(simd, falling[800]), (simd, falling[40_000])])
        {
            let (engine, query) =
                (Engine { simd, layout: Layout::Sparse }, Query { max_len: Some(2), ..at_count(min_count) });
            let [one, two] = [1, 2].map(|threads| {
                engine.mine(&stored, &query, &Control::default().with_threads(threads)).unwrap()
            });
            assert_same(&one, &frequent(&counts, min_count));
            assert!(one == two);
        }
    }
}

#[test]
fn a_screened_table_is_projected_like_any_other() {
    let mut matrix = skewed(2500, 300, 0.3, 0.005, false);
    for (at, row) in matrix.iter_mut().enumerate() {
        let planted = 20 * (at % 5);
        row[planted..planted + 5].iter_mut().for_each(|cell| *cell = 1.0 - 0.1 * *cell);
    }
    let engine = Engine { layout: Layout::Sparse, ..Engine::default() };
    let found = engine.mine(&database(&matrix), &at_count(400.0), &Control::default()).unwrap();
    assert!(found.items.iter().any(|items| items.len() == 5));
    assert_same(&found, &searched(&matrix, 400.0));
}

#[test]
fn more_items_and_rows_than_sixteen_bits_number() {
    let ring = |items: u32| {
        (0..70_000).map(move |row| [(ItemId(row % items), 0.5), (ItemId((row + 1) % items), 1.0)])
    };
    for (items, laps) in [(70_000, 1.0), (1000, 70.0)] {
        let found = mine(&Database::from_rows(ring(items)).unwrap(), &at_count(0.5 * laps)).unwrap();
        let singles = (0..items).map(|item| (vec![ItemId(item)], 1.5 * laps));
        let pairs = (0..items).map(|item| (item, (item + 1) % items));
        let pairs = pairs.map(|(a, b)| (vec![ItemId(a.min(b)), ItemId(a.max(b))], 0.5 * laps));
        assert_same(&found, &singles.chain(pairs).collect());
    }
}

fn seventy_items_thrice(probability: f64) -> Database {
    database(&vec![vec![probability; 70]; 3])
}

#[test]
fn an_explosion_is_refused_or_condensed_at_once() {
    for probability in [1.0, 0.999] {
        let database = seventy_items_thrice(probability);
        assert!(matches!(mine(&database, &at_count(1.0)), Err(Error::Limit { .. })));
        let unlimited = ufmine::mine(&database, &at_count(1.0), &Control::default().with_limit(None));
        assert!(!unlimited.unwrap_err().to_string().contains("raise limit"));
        let maximal = mine(&database, &Query { keep: Keep::Maximal, ..at_count(1.0) }).unwrap();
        assert_eq!(maximal.items.iter().map(<[_]>::len).collect::<Vec<_>>(), [70]);
        let top = mine(&database, &Query { top_k: Some(71), ..Query::default() }).unwrap();
        assert_eq!(&top.items[70], [ItemId(0), ItemId(1)]);
    }
}

#[test]
fn short_itemsets_are_not_walked_through_on_the_way_to_long_ones() {
    let database = seventy_items_thrice(0.5);
    for engine in layouts() {
        let long = |min_len, min_count| {
            let query = Query { min_len: Some(min_len), ..at_count(min_count) };
            engine.mine(&database, &query, &Control::default()).unwrap().len()
        };
        assert_eq!([long(35, 1e-9), long(69, 3.0 * 0.5_f64.powi(69))], [0, 70]);
    }
}

#[test]
fn a_long_row_is_refused_before_its_pairs_fill_the_memory() {
    let refusal = mine(&database(&vec![vec![0.9999; 4000]]), &at_count(0.1));
    assert!(matches!(refusal, Err(Error::Limit { .. })));
}

#[test]
fn the_limit_is_exact_and_binds_only_the_result() {
    let database = database(&vec![vec![0.9; 6]; 3]);
    let within = |limit, keep| {
        ufmine::mine(&database, &Query { keep, ..at_count(1.8) }, &Control::default().with_limit(Some(limit)))
            .map(|found| found.len())
    };
    assert_eq!(within(56, Keep::All), Ok(56));
    assert!(matches!(within(55, Keep::All), Err(Error::Limit { limit: 55, .. })));
    assert_eq!(within(15, Keep::Maximal), Ok(15));
    assert!(matches!(within(14, Keep::Maximal), Err(Error::Limit { limit: 14, .. })));
}

#[test]
fn a_cancelled_call_gives_no_result() {
    let control = Control::default();
    control.cancel();
    assert_eq!(ufmine::mine(&seventy_items_thrice(0.1), &at_count(0.01), &control), Err(Error::Cancelled));
}

#[test]
fn options_that_make_no_sense_are_named() {
    let [a, b] = [0, 1].map(ItemId);
    let top = Query { top_k: Some(3), ..Query::default() };
    let cases = [
        (Query::default(), "give min_support, min_count or top_k"),
        (Query { min_len: Some(3), max_len: Some(2), ..top.clone() }, "min_len (3) is above max_len (2)"),
        (Query { include: vec![a], exclude: vec![a], ..top.clone() }, "include and exclude share"),
        (Query { include: vec![a, b], exclusive: vec![vec![a, b]], ..top.clone() }, "one exclusive group"),
        (Query { include: vec![a, b], max_len: Some(1), ..top.clone() }, "above max_len (1)"),
        (Query { exclude: vec![ItemId(70)], ..top.clone() }, "exclude: the data have no item 70"),
        (Query { keep: Keep::Closed, ..top.clone() }, "top_k with keep needs"),
        (Query { min_probability: Some(0.5), ..top }, "top_k with min_probability needs"),
        (Query { min_probability: Some(0.0), ..at_count(1.0) }, "min_probability must be above 0"),
    ];
    for (query, message) in cases {
        let error = mine(&seventy_items_thrice(0.1), &query).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
