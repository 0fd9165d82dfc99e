//! A text tag per case, such as its class or its subject.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::order::{inserted, sorted};

/// Names are kept exactly as written, and sorted: by value when all are numbers, else as text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Labels {
    names: Vec<String>,
    codes: Vec<Option<usize>>,
}

#[derive(Deserialize)]
struct Unchecked {
    names: Vec<String>,
    codes: Vec<Option<usize>>,
}

impl TryFrom<Unchecked> for Labels {
    type Error = &'static str;

    fn try_from(Unchecked { names, codes }: Unchecked) -> Result<Self, Self::Error> {
        let known = codes.iter().flatten().all(|&code| code < names.len());
        known.then_some(Self { names, codes }).ok_or("a label has no name")
    }
}

impl Labels {
    /// One entry per case; `None` leaves the case without a label.
    pub fn new<T: AsRef<str>>(texts: impl IntoIterator<Item = Option<T>>) -> Self {
        let texts: Vec<Option<T>> = texts.into_iter().collect();
        let mut code_of: BTreeMap<&str, usize> =
            inserted(texts.iter().flatten().map(|text| (text.as_ref(), 0)));
        let mut names: Vec<&str> = code_of.keys().copied().collect();
        let value = |name: &str| name.parse::<f64>().ok().filter(|value| value.is_finite());
        if names.iter().all(|name| value(name).is_some()) {
            names = sorted(names, |a, b| value(a).partial_cmp(&value(b)).expect("the values are finite"));
        }
        code_of.extend(names.iter().enumerate().map(|(code, &name)| (name, code)));
        Self {
            codes: texts.iter().map(|text| text.as_ref().map(|text| code_of[text.as_ref()])).collect(),
            names: names.into_iter().map(str::to_owned).collect(),
        }
    }

    /// No label on any of `cases` cases.
    pub fn none(cases: usize) -> Self {
        Self { names: Vec::new(), codes: vec![None; cases] }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Per case, the index of its name.
    pub fn codes(&self) -> &[Option<usize>] {
        &self.codes
    }

    pub fn name(&self, case: usize) -> Option<&str> {
        self.codes[case].map(|code| self.names[code].as_str())
    }

    /// The indices of the cases that have a label.
    pub fn labelled(&self) -> Vec<usize> {
        (0..self.codes.len()).filter(|&case| self.codes[case].is_some()).collect()
    }

    /// Per name, the indices of its cases.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.names.len()];
        for (case, code) in self.codes.iter().enumerate() {
            if let Some(code) = code {
                members[*code].push(case);
            }
        }
        members
    }

    /// Per name, the number of its cases.
    pub fn counts(&self) -> Vec<usize> {
        self.members().iter().map(Vec::len).collect()
    }

    /// The labels of these cases. Every name stays, so that a code means the same in each fold.
    pub fn select(&self, cases: &[usize]) -> Self {
        Self { names: self.names.clone(), codes: cases.iter().map(|&case| self.codes[case]).collect() }
    }

    /// The same labels, coded by their place in `names`. Names that it lacks follow it.
    pub fn recoded(&self, names: &[String]) -> Self {
        let place: BTreeMap<&String, usize> = inserted(names.iter().zip(0..));
        let mut names = names.to_vec();
        let new_code = |name: &String| {
            place.get(name).copied().unwrap_or_else(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let new_codes: Vec<usize> = self.names.iter().map(new_code).collect();
        Self { names, codes: self.codes.iter().map(|code| code.map(|code| new_codes[code])).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_sort_by_value_and_keep_their_spelling() {
        let labels = Labels::new(["10", "2", "-1", "02"].map(Some));
        assert_eq!(labels.names(), ["-1", "02", "2", "10"]);
        assert_eq!(labels.name(3), Some("02"));
    }

    #[test]
    fn recoding_matches_by_text_and_appends_strangers() {
        let labels = Labels::new([Some("Walk"), None, Some("run")]).recoded(&["run".into(), "walk".into()]);
        assert_eq!(labels.names(), ["run", "walk", "Walk"]);
        assert_eq!(labels.codes(), [Some(2), None, Some(0)]);
    }
}
