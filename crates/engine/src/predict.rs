//! Labelling cases with a saved model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Dataset, Job, Result, argmax};

use crate::sheet::{self, inert};
use crate::{Model, Problem, Request};

#[derive(Serialize, Deserialize)]
pub struct Predict {
    /// The bytes of a model file.
    #[serde(with = "bulk")]
    pub model: Vec<u8>,
}

impl Request for Predict {
    const NAME: &'static str = "predict";
    type Reply = Predictions;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Predictions> {
        Model::load(&self.model)?.predict(&problem.data, job).await
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    pub classes: Vec<String>,
    pub labels: Vec<String>,
    /// A row per case and a column per class.
    pub probabilities: Vec<Vec<f64>>,
    /// The label that each case had in its file, if any.
    pub given: Vec<Option<String>>,
    /// Where each case lies, if the file was a table.
    pub places: Vec<Place>,
    pub notes: Vec<String>,
}

/// Times count from the start of the recording: in seconds where they are known, else in the unit of the time column,
/// and without one in steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub recording: String,
    pub start: f64,
    pub end: f64,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [start, end] = [self.start, self.end].map(|time| (time * 1e3).round() / 1e3);
        write!(f, "{}, {start} to {end}", self.recording)
    }
}

impl Place {
    fn all(data: &Dataset) -> Vec<Self> {
        let Some(origins) = data.origins() else { return Vec::new() };
        // Microseconds are exact enough, and keep rounding noise out of a spreadsheet.
        let place = |(case, span): (usize, &[f64; 2])| {
            let [start, end] = span.map(|time| (time * 1e6).round() / 1e6);
            Self { recording: origins.recordings.name(case).unwrap_or_default().to_owned(), start, end }
        };
        origins.spans.iter().enumerate().map(place).collect()
    }

    fn cells(&self) -> [String; 3] {
        [inert(&self.recording), self.start.to_string(), self.end.to_string()]
    }
}

impl Predictions {
    pub(crate) fn new(
        classes: &[String],
        probabilities: &Array2<f64>,
        data: &Dataset,
        notes: Vec<String>,
    ) -> Self {
        Self {
            classes: classes.to_vec(),
            labels: probabilities.rows().into_iter().map(|row| classes[argmax(row)].clone()).collect(),
            probabilities: probabilities.rows().into_iter().map(|row| row.to_vec()).collect(),
            given: (0..probabilities.nrows())
                .map(|case| data.labels().name(case).map(str::to_owned))
                .collect(),
            places: Place::all(data),
            notes,
        }
    }

    /// A row per case: its index, its label, its probability for each class, and its place if it has one.
    pub fn to_csv(&self) -> String {
        let headings = ["case".to_owned(), "label".to_owned()].into_iter();
        let headings = headings.chain(self.classes.iter().map(|class| format!("p({class})")));
        let places = ["recording", "start", "end"].into_iter().filter(|_| !self.places.is_empty());
        let headings = headings.chain(places.map(str::to_owned)).collect();
        let rows = self.labels.iter().zip(&self.probabilities).enumerate().map(|(case, (label, row))| {
            let chances = row.iter().map(|chance| format!("{chance:.6}"));
            [case.to_string(), inert(label)]
                .into_iter()
                .chain(chances)
                .chain(self.places.get(case).into_iter().flat_map(Place::cells))
                .collect::<Vec<_>>()
        });
        sheet::csv(&mut std::iter::once(headings).chain(rows))
    }
}

#[cfg(test)]
mod tests {
    use serilab_core::{Labels, Series};

    use super::*;

    #[test]
    fn labels_stay_text_in_a_spreadsheet() {
        let classes = ["=1+1", "-1", "a,\"b\""].map(String::from);
        let data = Dataset::new("data", Series::from_fn([3, 1, 1], |_, _, _| 0.0), Labels::none(3));
        let csv = Predictions::new(&classes, &Array2::eye(3), &data, vec![]).to_csv();
        let starts =
            ["case,label,p(=1+1),p(-1),\"p(a,", "0,'=1+1,1.000000,0.0", "1,-1,0.0", "2,\"a,\"\"b\"\"\",0.0"];
        assert_eq!(
            csv.lines().zip(starts).filter(|(line, start)| line.starts_with(start)).count(),
            4,
            "{csv}"
        );
    }
}
