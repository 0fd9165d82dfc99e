//! What a file's name says about its place in a data set.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Split {
    Train,
    Test,
}

/// The parts of a name such as `folder/RacketSportsDimension2_TRAIN.arff`.
#[derive(Debug, Clone, PartialEq)]
pub struct Name {
    /// `RacketSports`.
    pub set: String,
    pub dimension: Option<usize>,
    pub split: Option<Split>,
    /// In lower case, and empty if there is none.
    pub extension: String,
}

impl Name {
    pub fn parse(path: &str) -> Self {
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let is_extension = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let (stem, extension) =
            file.rsplit_once('.').filter(|(_, end)| is_extension(end)).unwrap_or((file, ""));
        // Browsers save a second download as `Name_TRAIN (1).ts`.
        let copy = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once('('));
        let original =
            copy.filter(|(_, number)| number.parse::<u8>().is_ok()).map_or(stem, |(stem, _)| stem.trim_end());
        let split_at = |word, split| {
            let rest = without_suffix(original, word)?;
            Some((
                rest.strip_suffix(['_', '-', ' ', '.']).or(rest.is_empty().then_some("data"))?,
                Some(split),
            ))
        };
        let (stem, split) =
            split_at("train", Split::Train).or(split_at("test", Split::Test)).unwrap_or((stem, None));
        let before_digits = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        let dimension =
            without_suffix(before_digits, "dimension").zip(stem[before_digits.len()..].parse().ok());
        let (set, dimension) = dimension.map_or((stem, None), |(set, number)| (set, Some(number)));
        Self { set: set.to_owned(), dimension, split, extension: extension.to_ascii_lowercase() }
    }
}

fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (start, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_set_dimension_and_split() {
        for (path, set, dimension, split) in [
            ("a/b/GunPoint_TRAIN.tsv", "GunPoint", None, Some(Split::Train)),
            ("Walk-test (1).TS", "Walk", None, Some(Split::Test)),
            ("RacketDimension12_TEST.arff", "Racket", Some(12), Some(Split::Test)),
            ("Lightning7_TRAIN", "Lightning7", None, Some(Split::Train)),
            ("train.ts", "data", None, Some(Split::Train)),
            ("UnitTest.ts", "UnitTest", None, None),
            ("größe (2).ts", "größe (2)", None, None),
        ] {
            let name = Name::parse(path);
            assert_eq!((name.set.as_str(), name.dimension, name.split), (set, dimension, split), "{path}");
        }
    }
}
