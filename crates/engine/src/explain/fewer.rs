//! How accuracy falls as channels are taken away.

use serde::{Deserialize, Serialize};
use serilab_analysis::{Sample, selection};
use serilab_core::{Dataset, Job, Result};
use serilab_methods::preprocess::Completer;

use crate::model::trainable;
use crate::{Evaluate, Problem, Request};

/// Trains again on ever fewer of the most telling channels. Each fold ranks them on its own training cases.
#[derive(Serialize, Deserialize)]
pub struct FewerChannels(pub Evaluate);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChannelCurve {
    /// From the most telling, in all training cases.
    pub order: Vec<String>,
    /// The number kept, the accuracy and its interval.
    pub points: Vec<(usize, f64, (f64, f64))>,
}

impl ChannelCurve {
    /// Within this much of the accuracy with all channels, fewer are good enough.
    pub const TOLERANCE: f64 = 0.02;

    pub fn enough(&self) -> usize {
        let all = self.points[self.points.len() - 1];
        self.points
            .iter()
            .rev()
            .take_while(|point| point.1 >= all.1 - Self::TOLERANCE)
            .last()
            .map_or(all.0, |point| point.0)
    }
}

/// The channels of labelled cases, from the most telling.
fn order(train: &Dataset) -> Vec<usize> {
    let series = Completer::fit(train.series(), Some(train.series().length_range().1)).apply(train.series());
    let targets = train.labels().codes().iter().flatten().copied().collect();
    selection::by_evidence(&Sample { series, targets, classes: train.labels().names().len() })
}

impl Request for FewerChannels {
    const NAME: &'static str = "fewer channels";
    type Reply = ChannelCurve;

    async fn run(self, problem: &Problem, job: &Job) -> Result<ChannelCurve> {
        let (train, all) = (trainable(&problem.data)?, problem.data.series().channels());
        let mut counts: Vec<usize> =
            std::iter::successors(Some(1), |&kept| Some(if kept < 4 { kept + 1 } else { 2 * kept }))
                .take_while(|&kept| kept < all)
                .collect();
        counts.push(all);
        let (evaluate, mut points) = (Evaluate { keep_model: false, ..self.0 }, Vec::new());
        for (index, &kept) in counts.iter().enumerate() {
            let choose = |train: &Dataset| {
                let mut channels = order(train);
                channels.truncate(kept);
                channels.sort_unstable();
                channels
            };
            let job = job.part(index, counts.len()).stage(&format!("{kept} of {all} channels"));
            let scores =
                evaluate.with_channels(&[], (kept < all).then_some(&choose), problem, &job).await?.0.scores;
            points.push((kept, scores.accuracy, scores.accuracy_interval));
        }
        Ok(ChannelCurve {
            order: order(&train).into_iter().map(|channel| train.channel_title(channel)).collect(),
            points,
        })
    }
}
