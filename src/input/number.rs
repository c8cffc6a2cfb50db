//! The ways in which people spell a probability. Each gives the same bits as the plain decimal.

const TRUTHS: [(&str, f64); 4] = [("true", 1.0), ("false", 0.0), ("yes", 1.0), ("no", 0.0)];
const MISSING: [&str; 6] = ["", "nan", "na", "n/a", "null", "none"];

/// The number in `0.9`, `9e-1`, `0,9`, `90%` or `TRUE`. Its range is for the caller to check.
#[inline]
pub fn probability(text: &str) -> Option<f64> {
    let short = match text.as_bytes() {
        &[digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
        [b'0', b'.', digits @ ..] => short_fraction(digits),
        _ => None,
    };
    short.or_else(|| text.parse().ok().or_else(|| respelled(text.trim())).filter(|value| !value.is_nan()))
}

/// Up to 15 digits and their power of ten are exact as floats, so one division rounds as a full parser would.
#[inline]
fn short_fraction(digits: &[u8]) -> Option<f64> {
    if digits.len() > 15 {
        return None;
    }
    let (mut whole, mut scale) = (0, 1);
    for digit in digits {
        whole = 10 * whole + i64::from(digit.checked_sub(b'0').filter(|&digit| digit < 10)?);
        scale *= 10_i64;
    }
    Some(whole as f64 / scale as f64)
}

/// Like [`probability`] for a cell of a table, which is NaN if it is empty or says so.
#[inline]
pub fn cell_value(text: &str) -> Option<f64> {
    let is_missing = || MISSING.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
    if text.is_empty() {
        Some(f64::NAN)
    } else {
        probability(text).or_else(|| is_missing().then_some(f64::NAN))
    }
}

fn respelled(text: &str) -> Option<f64> {
    if text.starts_with(char::is_alphabetic) {
        return TRUTHS.iter().find(|(word, _)| text.eq_ignore_ascii_case(word)).map(|&(_, value)| value);
    }
    // Dividing by 100 would round a second time.
    let (digits, exponent) = text.strip_suffix('%').map_or((text, ""), |digits| (digits.trim_end(), "e-2"));
    let mut buffer = [0; 64];
    let plain = buffer.get_mut(..digits.len() + exponent.len())?;
    for (to, from) in plain.iter_mut().zip(digits.bytes().chain(exponent.bytes())) {
        *to = if from == b',' { b'.' } else { from };
    }
    str::from_utf8(plain).ok()?.parse().ok()
}
