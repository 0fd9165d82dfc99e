//! The result files of tsml-eval (Middlehurst et al. 2024): three lines about a run, and then a line per test case.

use std::fmt::Write;

use serilab_core::{Error, Result};

use crate::text::all_lines;

const FIX: &str = "Delete the file, and run the benchmark again to make it anew.";

/// What the first three lines say.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub dataset: String,
    pub method: String,
    pub number: u64,
    /// One line of free text.
    pub parameters: String,
    pub accuracy: f64,
    /// To fit and to predict.
    pub seconds: [Option<f64>; 2],
    pub memory_bytes: Option<f64>,
}

/// Where a result belongs in a folder of results.
pub fn path(method: &str, dataset: &str, number: u64) -> String {
    format!("{method}/Predictions/{dataset}/testResample{number}.csv")
}

/// The number of the run, if the file is named as a test result.
pub fn number(path: &str) -> Option<u64> {
    let name = path.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    name.strip_prefix("testresample")?.strip_suffix(".csv")?.parse().ok()
}

impl Run {
    /// The folders name the method and the data set where the path has them, as they do for tsml-eval.
    pub fn read(path: &str, text: &str) -> Result<Self> {
        Self::parse(path, text).map_err(|error| error.in_file(path))
    }

    fn parse(path: &str, text: &str) -> Result<Self> {
        let mut lines = all_lines(text);
        let mut next =
            || lines.next().map(|(_, line)| line).ok_or_else(|| Error::new("the result is cut short", FIX));
        let (about, parameters, summary): (Vec<_>, _, Vec<_>) =
            (next()?.split(',').collect(), next()?, next()?.split(',').collect());
        let [dataset, method, _, own_number, unit, ..] = about[..] else {
            return Err(Error::new("this is not the first line of a tsml-eval result", FIX).at_line(1));
        };
        let field = |index: usize| {
            summary.get(index)?.trim().parse().ok().filter(|value: &f64| (0.0..1e30).contains(value))
        };
        let accuracy = field(0).filter(|&accuracy| accuracy <= 1.0);
        let accuracy =
            accuracy.ok_or_else(|| Error::new("the line does not start with an accuracy", FIX).at_line(3))?;
        let (mut cases, mut right) = (0_u32, 0_u32);
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let mut classes = line.split(',').map(|class| class.trim().parse::<f64>().ok());
            let Some((truth, predicted)) = classes.next().flatten().zip(classes.next().flatten()) else {
                return Err(Error::new("the line does not start with two class numbers", FIX).at_line(number));
            };
            (cases, right) = (cases + 1, right + u32::from(truth == predicted));
        }
        if cases > 0 && (f64::from(right) / f64::from(cases) - accuracy).abs() > 1e-4 {
            return Err(Error::new(
                "its accuracy is not that of its cases, so some are missing or changed",
                FIX,
            )
            .at_line(3));
        }
        let units = [
            ("nanoseconds", 1e-9),
            ("microseconds", 1e-6),
            ("milliseconds", 1e-3),
            ("seconds", 1.0),
            ("minutes", 60.0),
            ("hours", 3600.0),
        ];
        let unit = units
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()))
            .map(|&(_, seconds)| seconds);
        let (method, dataset) = match path.rsplit(['/', '\\']).take(4).collect::<Vec<_>>()[..] {
            [_, dataset, "Predictions", method] if !method.starts_with('.') => (method, dataset),
            _ => (method, dataset),
        };
        Ok(Self {
            dataset: dataset.to_owned(),
            method: method.to_owned(),
            number: number(path).or(own_number.trim().parse().ok()).unwrap_or(0),
            parameters: parameters.to_owned(),
            accuracy,
            seconds: [1, 2].map(|index| Some(field(index)? * unit?)),
            memory_bytes: field(4),
        })
    }

    /// Each case has its true class, its predicted one, and a probability for each of `classes`.
    pub fn write(&self, classes: &[String], cases: &[(usize, usize, Vec<f64>)]) -> String {
        let [fit, predict] =
            self.seconds.map(|seconds| seconds.map_or(-1.0, |seconds| (seconds * 1e6).round() / 1e3));
        let [dataset, method] =
            [&self.dataset, &self.method].map(|name| name.replace([',', '\n', '\r'], " "));
        let mut text = format!(
            "{dataset},{method},TEST,{},MILLISECONDS,Written by Serilab. Classes in order: {:?}\n{}\n{},{fit},{predict},-1,{},{},,-1,-1\n",
            self.number,
            classes.join(" | ").replace(',', ";"),
            self.parameters,
            self.accuracy,
            self.memory_bytes.unwrap_or(-1.0),
            classes.len()
        );
        for (truth, predicted, chances) in cases {
            _ = write!(text, "{truth},{predicted},");
            chances.iter().for_each(|chance| _ = write!(text, ",{chance:?}"));
            text.push('\n');
        }
        text
    }
}
