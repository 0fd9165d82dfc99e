//! Wording that messages in both faces share.

/// Such as `1 case`, `3 classes` or `12,000 steps`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// Such as `12,000`.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Such as `100` or `7 to 29`.
pub fn span(least: usize, most: usize) -> String {
    if least == most { grouped(least) } else { format!("{} to {}", grouped(least), grouped(most)) }
}

/// A fraction as `97.5%`. Only exactly 1 reads as 100%.
pub fn percent(fraction: f64) -> String {
    let shown = if fraction < 1.0 { fraction.min(0.999) } else { fraction };
    format!("{:.1}%", 100.0 * shown)
}

/// A measured value to three significant digits, in plain notation where that is short.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if (1e-3..1e6).contains(&size) => {
            format!("{value:.*}", (2 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{value:.2e}"),
    }
}

/// Such as `40 ms`, `3.2 s` or `4 min 10 s`.
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.9995 => format!("{:.0} ms", seconds * 1e3),
        ..59.5 => format!("{seconds:.1} s"),
        ..3599.5 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", whole / 3600, whole % 3600 / 60),
    }
}

/// A forecast, no more exact than it deserves: such as `about 40 s`.
pub fn roughly(seconds: f64) -> String {
    let (amount, unit) = match seconds {
        ..1.0 => return "under a second".to_owned(),
        ..20.0 => (seconds.round(), "s"),
        ..90.0 => ((seconds / 5.0).round() * 5.0, "s"),
        ..5400.0 => ((seconds / 60.0).round(), "min"),
        _ => ((seconds / 1800.0).round() / 2.0, "h"),
    };
    format!("about {amount} {unit}")
}

/// The start of a user's text, with an ellipsis where it was cut.
pub fn shortened(text: &str, most: usize) -> String {
    let mut kept: String = text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(most).is_some() {
        kept.pop();
        kept.push('…');
    }
    kept
}

/// A user's text in quotation marks, cut to fit in a message.
pub fn quoted(text: &str) -> String {
    format!("“{}”", shortened(text, 40))
}

/// Such as `a, b and c`; past six items, `a, b, c, d, e and 9 more`.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > 6 {
        let rest = items.split_off(5).len();
        items.push(format!("{} more", grouped(rest)));
    }
    match items.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// What the name of a column or channel is matched by: letter case, spaces and underscores do not count.
pub fn key(name: &str) -> String {
    name.to_lowercase().replace([' ', '_'], "")
}

/// A message without the program's flags, which it names in brackets.
pub fn without_flags(text: &str) -> String {
    let mut pieces = text.split(" (--");
    let start = pieces.next().into_iter();
    start.chain(pieces.map(|piece| piece.split_once(')').map_or(piece, |(_, rest)| rest))).collect()
}

/// The text with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_never_reads_as_perfect() {
        assert_eq!(percent(0.9999), "99.9%");
        assert_eq!(percent(1.0), "100.0%");
    }

    #[test]
    fn counts_and_lists_read_as_english() {
        assert_eq!(count(1, "class"), "1 class");
        assert_eq!(count(12_005, "class"), "12,005 classes");
        assert_eq!(listed((1..=3).map(grouped)), "1, 2 and 3");
        assert_eq!(listed((1..=9).map(grouped)), "1, 2, 3, 4, 5 and 4 more");
        assert_eq!([0.012_345, 123.45, 2e9].map(number), ["0.0123", "123", "2.00e9"]);
        assert_eq!([0.04, 3.21, 250.0].map(duration), ["40 ms", "3.2 s", "4 min 10 s"]);
    }
}
