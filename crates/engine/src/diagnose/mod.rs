//! Why a data set is easy or hard.

mod pictures;
mod prepared;
mod report;
mod sections;
mod survey;
mod tables;
mod verdict;

use std::collections::BTreeMap;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serilab_analysis::distances::Geometry;
use serilab_analysis::map::Map;
use serilab_analysis::outliers::{self, Outlier};
use serilab_analysis::pooled::Pooled;
use serilab_analysis::probes::{Aspect, Probe, Trial};
use serilab_analysis::shift::Shift;
use serilab_analysis::stationarity::{self, Stationarity};
use serilab_analysis::{ClassMoments, Sample, character, information, selection};
use serilab_core::{Apart, Job, Param, ParamKind, Params, Result, Unit, WorkKind};

pub use pictures::{Align, Alignment, Measure, Portrait, Portraits, Portray, Relevance, RelevanceMap};
pub use report::{Illustrate, Illustrations, Report};
pub use sections::Picture;
pub use survey::{Channel, Survey, Surveyed};
pub use verdict::{Difficulty, Finding, Verdict};

use crate::{Problem, Request};
use prepared::Prepared;

const ELBOW: Param = Param {
    key: "elbow",
    title: "Elbow rule",
    help: "`pairwise` keeps a channel that is above the elbow for any pair of classes. `sum` uses the \
           distances summed over all pairs.",
    kind: ParamKind::Choice { default: "pairwise", options: &["pairwise", "sum"] },
};

/// The settings of a diagnosis. The defaults are the study's.
pub const DIAGNOSIS_PARAMS: [Param; 3] = [ELBOW, selection::PROTOTYPE, selection::THRESHOLD];

pub(crate) const WORK: [WorkKind; 3] = [
    WorkKind::of::<information::Information>(),
    WorkKind::of::<stationarity::Tests>(),
    WorkKind::of::<serilab_methods::gram::Gram>(),
];

/// What compares every case with every other takes about this many cases from each split.
const COMPARED_CASES: usize = 600;
const PROBE_FOLDS: usize = 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Diagnose {
    /// For [`DIAGNOSIS_PARAMS`].
    pub settings: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub seed: u64,
    pub survey: Surveyed,
    pub pooled: Pooled,
    /// From the best down.
    pub probes: Vec<Probe>,
    pub shift: Option<Shift>,
    /// Cases are numbered as in the training file.
    pub outliers: Vec<Outlier>,
    /// Per channel.
    pub stationarity: Vec<Stationarity>,
    pub maps: CaseMaps,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseMaps {
    /// What each point of either map is.
    pub cases: Vec<MappedCase>,
    pub by_values: Map,
    pub by_character: Map,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct MappedCase {
    /// Its index in its file.
    pub case: usize,
    pub class: usize,
    pub is_test: bool,
}

impl Request for Diagnose {
    const NAME: &'static str = "diagnose";
    type Reply = Diagnosis;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Diagnosis> {
        let params = Params::check(&DIAGNOSIS_PARAMS, &self.settings)?;
        let prepared = Prepared::new(problem, None)?;
        let (train, test) = (&prepared.train, prepared.test.as_ref());
        // The compared cases may be copied, and each class has a few statistics for each value of a case.
        let copies = train.len().min(COMPARED_CASES) + test.map_or(0, |test| test.len().min(COMPARED_CASES));
        let bytes = train.series.bytes() / train.len() as f64 * (copies + 6 * train.classes + 20) as f64;
        let job = &job.holding(problem.bytes() + bytes, "the diagnosis", "Use fewer cases or channels.")?;
        let [pooling, probing, comparing, testing] = job.split([5.0, 1.0, 2.0, 1.0]);

        let pooling = pooling.stage("Scoring steps");
        let moments = ClassMoments::of(train);
        let (survey, scale) = (Surveyed::new(problem, &prepared, &params, &moments), moments.scale());
        let pooled =
            Pooled::of(train, &moments, test, &scale, params.number(selection::THRESHOLD.key), &pooling)
                .await?;
        let mut outliers = outliers::find(train, &moments, &scale);
        outliers.iter_mut().for_each(|outlier| outlier.case = prepared.train_cases[outlier.case]);

        let (chosen, folds) = probed(problem, &prepared, job.seed());
        let sample = train.select(&chosen);
        let traits = character::table(&sample.series);
        let probing = probing.stage("Trying simple rules");
        let mut geometries = geometries(&[sample.table()], &[traits.view()], &probing).await?;
        let trial = Trial { sample: &sample, folds: &folds, has_units: survey.unit != Unit::Case };
        let mut probes = [
            trial.by_distance(Aspect::Values, &geometries[0]),
            trial.by_distance(Aspect::Character, &geometries[1]),
        ]
        .concat();
        probes.push(trial.by_strongest([sample.table(), traits.view()]));
        let order =
            serilab_analysis::ranked(&probes.iter().map(|probe| probe.balanced_accuracy).collect::<Vec<_>>());
        let probes = order.into_iter().map(|index| probes[index].clone()).collect();

        // From here on the test cases take part, in what only describes the data.
        let mapped = |sample: &Sample, file: &[usize], chosen: &[usize], is_test| {
            chosen
                .iter()
                .map(|&case| MappedCase { case: file[case], class: sample.targets[case], is_test })
                .collect::<Vec<_>>()
        };
        let (mut cases, mut shift) = (mapped(train, &prepared.train_cases, &chosen, false), None);
        if let Some(test) = test {
            let chosen = test.thinned(COMPARED_CASES);
            cases.extend(mapped(test, &prepared.test_cases, &chosen, true));
            let test = test.select(&chosen);
            let test_traits = character::table(&test.series);
            let (values, traits) = ([sample.table(), test.table()], [traits.view(), test_traits.view()]);
            geometries =
                self::geometries(&values, &traits, &comparing.stage("Comparing training and test cases"))
                    .await?;
            let targets: Vec<usize> = cases.iter().map(|case| case.class).collect();
            shift = Some(Shift::test(&geometries, &targets, train.classes, sample.len(), job.seed()));
        }
        let maps =
            CaseMaps { cases, by_values: Map::of(&geometries[0]), by_character: Map::of(&geometries[1]) };
        let stationarity = stationarity::by_channel(train, &testing.stage("Testing for drift")).await?;
        Ok(Diagnosis { seed: job.seed(), survey, pooled, probes, shift, outliers, stationarity, maps })
    }
}

async fn geometries(
    values: &[ArrayView2<'_, f32>],
    traits: &[ArrayView2<'_, f32>],
    job: &Job,
) -> Result<[Geometry; 2]> {
    let [first, second] = job.split([values[0].len() as f64, traits[0].len() as f64]);
    Ok([Geometry::of(values, &first).await?, Geometry::of(traits, &second).await?])
}

/// The training cases that the probes take, and their folds, which keep groups and recordings whole.
fn probed(problem: &Problem, prepared: &Prepared, seed: u64) -> (Vec<usize>, Vec<Vec<usize>>) {
    let chosen = prepared.train.thinned(COMPARED_CASES);
    let cases: Vec<usize> = chosen.iter().map(|&case| prepared.train_cases[case]).collect();
    let data = problem.data.select_channels(&[0]).select(&cases);
    let apart = Apart::for_scoring(&data, PROBE_FOLDS);
    (apart.cases.iter().map(|&place| chosen[place]).collect(), apart.folds(&data, PROBE_FOLDS, seed))
}

impl Diagnosis {
    /// The aspect whose map is likelier to show the classes.
    pub fn telling_aspect(&self) -> Aspect {
        self.probes
            .iter()
            .map(|probe| probe.aspect)
            .find(|&aspect| aspect != Aspect::Strongest)
            .unwrap_or(Aspect::Values)
    }

    /// The DTW distance from a class's training curve to its test curve: the mean and the least over classes.
    pub fn train_test_dtw(&self) -> Option<(f64, f64)> {
        let distances: Vec<f64> = self.pooled.train_test_dtw.iter().flatten().copied().collect();
        let least = distances.iter().copied().reduce(f64::min)?;
        Some((distances.iter().sum::<f64>() / distances.len() as f64, least))
    }
}
