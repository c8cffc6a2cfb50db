//! Any text, in every format, gives an error or a valid database. Run with `cargo fuzz run lines`.

#![no_main]

use libfuzzer_sys::fuzz_target;
use ufmine::input::{Format, Name, parse, probability};
use ufmine::{Control, Duplicates};

fuzz_target!(|text: &str| {
    if let Ok(plain) = text.parse::<f64>() {
        assert_eq!(probability(text), Some(plain).filter(|value| !value.is_nan()));
    }
    let formats = [
        Format::Fimi,
        Format::Spmf,
        Format::Pami { tabs: false },
        Format::Pami { tabs: true },
        Format::Baskets { separator: ',' },
        Format::Baskets { separator: ' ' },
        Format::JsonLines { ignored: vec!["id".into()] },
    ];
    for format in formats {
        let Ok(rows) = parse(text, &format, &Control::default()) else { continue };
        assert!(rows.origins.is_sorted_by(|line, next| line < next));
        let transactions = rows.origins.len();
        let (rows, names) = rows.number_items();
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]));
        assert!(names.iter().all(|name| !matches!(name, Name::Text(own) if own.len() > text.len())));
        let Ok(database) = rows.into_database(Duplicates::NoisyOr) else { continue };
        assert_eq!((database.len(), database.item_count()), (transactions, names.len()));
        assert!(database.probabilities().iter().all(|&p| p > 0.0 && p <= 1.0));
    }
});
