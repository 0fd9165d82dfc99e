//! Labelling cases with a saved model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::text::{count, listed};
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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    pub classes: Vec<String>,
    pub labels: Vec<String>,
    /// A row per case and a column per class.
    pub probabilities: Vec<Vec<f64>>,
    /// The label that each case had in its file, if any.
    pub given: Vec<Option<String>>,
    /// Whether each case is unlike the training cases, and by how much: above 1, it is. Both are empty for a model
    /// that cannot tell.
    pub unfamiliar: Vec<bool>,
    pub strangeness: Vec<f64>,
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
}

impl Predictions {
    pub(crate) fn new(
        classes: &[String],
        probabilities: &Array2<f64>,
        strangeness: Vec<f64>,
        data: &Dataset,
        mut notes: Vec<String>,
    ) -> Self {
        let unfamiliar: Vec<bool> = strangeness.iter().map(|&ratio| ratio > 1.0).collect();
        let flagged: Vec<String> =
            (0..unfamiliar.len()).filter(|&case| unfamiliar[case]).map(|case| case.to_string()).collect();
        notes.extend((!flagged.is_empty()).then(|| {
            format!(
                "Unlike the training data, so less to be trusted: {} ({}).",
                count(flagged.len(), "case"),
                listed(flagged.clone())
            )
        }));
        Self {
            unfamiliar,
            strangeness,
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

    /// A row per case: its index, its label and its probability for each class. A case from a table also has its place,
    /// and whether it is unfamiliar.
    pub fn to_csv(&self) -> String {
        sheet::csv(&mut std::iter::once(self.headings()).chain(self.rows(0)))
    }

    /// The rows alone, numbered from `first`, to follow earlier ones.
    pub fn to_more_csv(&self, first: usize) -> String {
        sheet::csv(&mut self.rows(first))
    }

    fn headings(&self) -> Vec<String> {
        let chances = self.classes.iter().map(|class| format!("p({class})"));
        let place =
            ["recording", "start", "end", "unfamiliar"].into_iter().filter(|_| !self.places.is_empty());
        ["case", "label"]
            .map(str::to_owned)
            .into_iter()
            .chain(chances)
            .chain(place.map(str::to_owned))
            .collect()
    }

    fn rows(&self, first: usize) -> impl Iterator<Item = Vec<String>> {
        self.labels.iter().zip(&self.probabilities).enumerate().map(move |(case, (label, chances))| {
            let mut row = vec![(first + case).to_string(), inert(label)];
            row.extend(chances.iter().map(|chance| format!("{chance:.6}")));
            if let Some(Place { recording, start, end }) = self.places.get(case) {
                let flag = self.unfamiliar.get(case).map(bool::to_string).unwrap_or_default();
                row.extend([inert(recording), start.to_string(), end.to_string(), flag]);
            }
            row
        })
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
        let csv = Predictions::new(&classes, &Array2::eye(3), vec![], &data, vec![]).to_csv();
        let starts =
            ["case,label,p(=1+1),p(-1),\"p(a,", "0,'=1+1,1.000000,0.0", "1,-1,0.0", "2,\"a,\"\"b\"\"\",0.0"];
        assert_eq!(
            csv.lines().zip(starts).filter(|(line, start)| line.starts_with(start)).count(),
            4,
            "{csv}"
        );
    }
}
