//! Hiding one part of a case at a time (Zeiler and Fergus 2014), which needs nothing of a model but its answers. A
//! hidden value takes its channel's training mean.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;
use serilab_analysis::ranked;
use serilab_core::{Job, Result, Series};

use crate::Model;

/// A channel is cut into this many cells, and two neighbours are hidden at a time.
const CELLS: usize = 16;
/// Of more channels, only those that matter most are looked at over time.
const CLOSELY: usize = 6;
const BATCH_VALUES: usize = 2 << 20;

pub struct Occlusion<'a> {
    pub model: &'a Model,
    pub series: &'a Arc<Series>,
    /// Of the whole cases, and for each what its classes' evidence is multiplied by.
    pub evidence: &'a Array2<f64>,
    pub contrasts: &'a [Vec<f64>],
}

struct Patch {
    case: usize,
    channel: usize,
    steps: Range<usize>,
}

impl Occlusion<'_> {
    /// Per case and channel, the evidence that is lost without it.
    async fn of_channels(&self, job: &Job) -> Result<Vec<Vec<f64>>> {
        let channels = self.series.channels();
        let whole = |case| {
            (0..channels).map(move |channel| Patch { case, channel, steps: 0..self.series.steps(case) })
        };
        let losses = self.losses(&(0..self.series.len()).flat_map(whole).collect::<Vec<_>>(), job).await?;
        Ok(losses.chunks(channels).map(<[f64]>::to_vec).collect())
    }

    /// Per case, each value's share of what is lost without the stretches that hold it. Within a stretch, the steps share
    /// by `emphasis(case, step)`.
    pub async fn of_values(
        &self,
        emphasis: &dyn Fn(usize, usize) -> f32,
        job: &Job,
    ) -> Result<Vec<Vec<f32>>> {
        let (series, channels) = (self.series, self.series.channels());
        let is_crowded = channels > CLOSELY;
        let [ranking, job] =
            job.split([if is_crowded { channels as f64 } else { 0.0 }, (CLOSELY * CELLS) as f64]);
        let orders = match is_crowded {
            true => self.of_channels(&ranking).await?.iter().map(|losses| ranked(losses)).collect(),
            false => vec![Vec::from_iter(0..channels); series.len()],
        };
        let mut patches = Vec::new();
        for (case, order) in orders.iter().enumerate() {
            let (steps, cells) = (series.steps(case), CELLS.min(series.steps(case)));
            let edge = |cell: usize| (cell.min(cells) as u64 * steps as u64 / cells as u64) as usize;
            for &channel in order.iter().take(CLOSELY) {
                patches.extend((0..=cells).map(|cell| Patch {
                    case,
                    channel,
                    steps: edge(cell.saturating_sub(1))..edge(cell + 1),
                }));
            }
        }
        let mut values: Vec<Vec<f32>> =
            (0..series.len()).map(|case| vec![0.0; series.case_values(case).len()]).collect();
        for (Patch { case, channel, steps }, loss) in patches.iter().zip(self.losses(&patches, &job).await?) {
            // Each value is hidden twice.
            let share = loss as f32 / (2.0 * steps.clone().map(|step| emphasis(*case, step)).sum::<f32>());
            steps.clone().for_each(|step| {
                values[*case][channel * series.steps(*case) + step] += share * emphasis(*case, step)
            });
        }
        Ok(values)
    }

    async fn losses(&self, patches: &[Patch], job: &Job) -> Result<Vec<f64>> {
        let size = (BATCH_VALUES / (self.series.length_range().1 * self.series.channels())).clamp(16, 1_024);
        let (mut losses, whole) = (Vec::new(), self.model.pipeline.filled(self.series));
        for (index, batch) in patches.chunks(size).enumerate() {
            let mut hidden = whole.select(&batch.iter().map(|patch| patch.case).collect::<Vec<_>>());
            for (row, patch) in batch.iter().enumerate() {
                hidden.channel_mut(row, patch.channel)[patch.steps.clone()]
                    .fill(self.model.pipeline.usual_value(patch.channel));
            }
            let found = self
                .model
                .evidence(&Arc::new(hidden), &job.part(index, patches.len().div_ceil(size)))
                .await?;
            for (patch, found) in batch.iter().zip(found.rows()) {
                let changes = self
                    .evidence
                    .row(patch.case)
                    .into_iter()
                    .zip(found)
                    .map(|(whole, hidden)| whole - hidden);
                losses.push(
                    changes.zip(&self.contrasts[patch.case]).map(|(change, share)| change * share).sum(),
                );
            }
        }
        Ok(losses)
    }
}
