//! A problem as the measures take it: labelled, without gaps, and of one length.

use serilab_analysis::Sample;
use serilab_core::text::count;
use serilab_core::{Dataset, Error, Labels, Result};
use serilab_methods::preprocess::Completer;

use crate::Problem;
use crate::evaluate::scorable;
use crate::model::trainable;

/// The measures compare every pair of classes, and warp their curves without a band.
const MOST_CLASSES: usize = 200;
const MOST_STEPS: usize = 20_000;

pub struct Prepared {
    pub train: Sample,
    pub test: Option<Sample>,
    pub classes: Vec<String>,
    /// The index in its file of each case of either sample.
    pub train_cases: Vec<usize>,
    pub test_cases: Vec<usize>,
    pub notes: Vec<String>,
}

impl Prepared {
    /// Takes only these channels, if any are named.
    pub fn new(problem: &Problem, channels: Option<&[usize]>) -> Result<Self> {
        let narrowed =
            |data: &Dataset| channels.map_or_else(|| data.clone(), |channels| data.select_channels(channels));
        if channels.is_some_and(|channels| {
            channels.is_empty() || channels.iter().any(|&channel| channel >= problem.data.series().channels())
        }) {
            return Err(Error::new("the data has no such channel", "Channels are numbered from 0."));
        }
        let data = narrowed(&problem.data);
        let labelled = trainable(&data)?;
        let classes = labelled.labels().names().to_vec();
        if classes.len() > MOST_CLASSES {
            let problem = format!(
                "there are {}, and a diagnosis takes up to {MOST_CLASSES}",
                count(classes.len(), "class")
            );
            return Err(Error::new(problem, "Diagnose some of the classes at a time.").in_file(&data.name));
        }
        let completer =
            Completer::fit(labelled.series(), Some(labelled.series().length_range().1.min(MOST_STEPS)));
        [&data].into_iter().chain(&problem.test).try_for_each(|data| completer.check_size(data.series()))?;
        let mut notes = Vec::new();
        let test = problem.test.as_ref().map(|test| {
            scorable(&problem.data, test, &mut Vec::new()).map(|(test, labels)| (narrowed(&test), labels))
        });
        let test = test.and_then(|test| {
            test.map_err(|error| notes.push(format!("The test file was left out. {error}"))).ok()
        });

        let mut sample = |data: &Dataset, labels: &Labels| {
            let known = |case: usize| labels.codes()[case].filter(|&class| class < classes.len());
            let (cases, targets): (Vec<_>, Vec<_>) =
                (0..data.len()).filter_map(|case| Some((case, known(case)?))).unzip();
            let series = if cases.len() == data.len() {
                data.series().clone()
            } else {
                data.series().select(&cases).into()
            };
            let left_out = (cases.len() < data.len()).then(|| {
                format!("Left out {} without a training class.", count(data.len() - cases.len(), "case"))
            });
            notes.extend(
                left_out
                    .into_iter()
                    .chain(completer.notes(&series))
                    .map(|note| format!("{}: {note}", data.name)),
            );
            (Sample { series: completer.apply(&series), targets, classes: classes.len() }, cases)
        };
        let (train, train_cases) = sample(&data, data.labels());
        let (test, test_cases) = test.map(|(data, labels)| sample(&data, &labels)).unzip();
        Ok(Self { train, test, classes, train_cases, test_cases: test_cases.unwrap_or_default(), notes })
    }
}
