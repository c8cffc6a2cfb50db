use ufmine::{Database, Duplicates, Error, ItemId};

fn one_row(entries: &[(u32, f64)], duplicates: Duplicates) -> ufmine::Result<Vec<(u32, f64)>> {
    let (items, probabilities) = entries.iter().map(|&(item, p)| (ItemId(item), p)).unzip();
    let database = Database::from_csr(vec![0, entries.len()], items, probabilities, 3, duplicates)?;
    Ok(database.row(0).entries().map(|(item, p)| (item.0, p)).collect())
}

#[test]
fn rows_are_sorted_and_lose_their_zeros() {
    assert_eq!(one_row(&[(2, 0.5), (1, 0.0), (0, 1.0)], Duplicates::Error), Ok(vec![(0, 1.0), (2, 0.5)]));
}

#[test]
fn repeats_are_merged_as_asked() {
    let row = [(1, 0.5), (1, 0.75)];
    assert_eq!(one_row(&row, Duplicates::Max), Ok(vec![(1, 0.75)]));
    assert_eq!(one_row(&row, Duplicates::NoisyOr), Ok(vec![(1, 0.875)]));
    assert_eq!(one_row(&row, Duplicates::Error), Err(Error::Repeated { row: 0, item: ItemId(1) }));
}

#[test]
fn bad_arrays_say_what_and_where() {
    let message = |entries: &[(u32, f64)]| one_row(entries, Duplicates::Max).unwrap_err().to_string();
    assert_eq!(message(&[(1, 1.5)]), "row 0, item 1: 1.5 is not a probability between 0 and 1");
    assert_eq!(message(&[(3, 0.5)]), "row 0: item id 3 is past the 3 items");
    let backwards = Database::from_csr(vec![0, 2, 1], vec![ItemId(0)], vec![1.0], 1, Duplicates::Max);
    assert_eq!(backwards.unwrap_err().to_string(), "offsets go backwards at row 1: 2 then 1");
}

#[test]
fn certain_rows_share_their_ones_and_still_give_all() {
    let rows = [&[2, 0, 2][..], &[], &[1], &[0, 1, 2]];
    let database = Database::from_rows(rows.map(|row| row.iter().map(|&item| (ItemId(item), 1.0)))).unwrap();
    let untouched = database.clone();
    assert!(database.rows().map(|row| row.probabilities).eq([2, 0, 1, 3].map(|len| vec![1.0; len])));
    assert_eq!((database.entry_count(), database.probabilities()), (6, &[1.0; 6][..]));
    assert_eq!(database, untouched);
}
