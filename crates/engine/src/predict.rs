//! Labelling cases with a saved model.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Labels, Result, argmax};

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
    pub notes: Vec<String>,
}

impl Predictions {
    pub(crate) fn new(
        classes: &[String],
        probabilities: &Array2<f64>,
        given: &Labels,
        notes: Vec<String>,
    ) -> Self {
        Self {
            classes: classes.to_vec(),
            labels: probabilities.rows().into_iter().map(|row| classes[argmax(row)].clone()).collect(),
            probabilities: probabilities.rows().into_iter().map(|row| row.to_vec()).collect(),
            given: (0..probabilities.nrows()).map(|case| given.name(case).map(str::to_owned)).collect(),
            notes,
        }
    }

    /// A row per case: its index, its label, and its probability for each class.
    pub fn to_csv(&self) -> String {
        let headings = ["case".to_owned(), "label".to_owned()].into_iter();
        let headings = headings.chain(self.classes.iter().map(|class| format!("p({class})"))).collect();
        let rows = self.labels.iter().zip(&self.probabilities).enumerate().map(|(case, (label, row))| {
            let chances = row.iter().map(|chance| format!("{chance:.6}"));
            [case.to_string(), inert(label)].into_iter().chain(chances).collect::<Vec<_>>()
        });
        sheet::csv(&mut std::iter::once(headings).chain(rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text_in_a_spreadsheet() {
        let classes = ["=1+1", "-1", "a,\"b\""].map(String::from);
        let csv = Predictions::new(&classes, &Array2::eye(3), &Labels::none(3), vec![]).to_csv();
        let starts =
            ["case,label,p(=1+1),p(-1),\"p(a,", "0,'=1+1,1.000000,0.0", "1,-1,0.0", "2,\"a,\"\"b\"\"\",0.0"];
        assert_eq!(
            csv.lines().zip(starts).filter(|(line, start)| line.starts_with(start)).count(),
            4,
            "{csv}"
        );
    }
}
