//! Decimal marks and thousands separators.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serilab_core::text::quoted;
use serilab_core::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    Point,
    Comma,
}

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

impl Mark {
    /// The mark that some of these cells prove, unless others prove the other.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let proof = |cell| match [Self::Point, Self::Comma].map(|mark| mark.plain(cell).is_some()) {
            [true, false] => Some(Self::Point),
            [false, true] => Some(Self::Comma),
            _ => None,
        };
        let mut proofs = cells.into_iter().filter_map(proof);
        proofs.next().filter(|&first| proofs.all(|other| other == first))
    }

    /// The number with a point and no separators, if it is one under this mark.
    fn plain(self, cell: &str) -> Option<String> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) =
            cell.split_once(mark).map_or((cell, None), |(whole, rest)| (whole, Some(rest)));
        let groups: Vec<&str> = whole.split(|c| c == other || SPACES.contains(&c)).collect();
        let first = groups[0].trim_start_matches(['-', '+', '−']);
        let are_thousands = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..]
                .iter()
                .all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        let text = [groups.concat().as_str()]
            .into_iter()
            .chain(fraction)
            .collect::<Vec<_>>()
            .join(".")
            .replace('−', "-");
        ((groups.len() == 1 || are_thousands) && fast_float2::parse::<f64, _>(&text).is_ok()).then_some(text)
    }
}

/// A number as programs write it. Anything that is no number comes back as it is.
pub fn plain(cell: &str, mark: Option<Mark>) -> Result<Cow<'_, str>> {
    if !cell.contains([',', '.']) && cell.is_ascii() && !cell.contains(SPACES) {
        return Ok(cell.into());
    }
    Ok(match ([Mark::Point, Mark::Comma].map(|mark| mark.plain(cell)), mark) {
        ([None, None], _) => cell.into(),
        ([Some(_), Some(_)], None) if cell.contains(',') => {
            let fix = "Choose the decimal mark (--decimal point or comma).";
            return Err(Error::new(
                format!("the comma in {} could mark decimals or thousands", quoted(cell)),
                fix,
            ));
        }
        ([_, Some(text)], Some(Mark::Comma)) | ([Some(text), _], _) | ([None, Some(text)], _) => text.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubtful_number_follows_its_neighbours() {
        for (cells, expected) in [
            (["1,234", "0,5"], "1.234"),
            (["1,234", "0.5"], "1234"),
            (["1.234", "2.000,5"], "1234"),
            (["1.234", "7"], "1.234"),
            (["−1\u{a0}234,5", "7"], "-1234.5"),
            (["1 23", "7"], "1 23"),
        ] {
            assert_eq!(plain(cells[0], Mark::of(cells)).unwrap(), expected, "{cells:?}");
        }
        assert!(plain("1,234", Mark::of(["1,234", "7"])).is_err());
    }
}
