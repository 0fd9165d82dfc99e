//! A fitted mix. Its members' weights are folded into their scores, which add up to the logits.

use async_trait::async_trait;
use ndarray::Array2;
use serilab_core::{Account, Classifier, Error, Job, Result, Series, Tensors};
use serilab_methods::calibrate::softmax;
use serilab_methods::forest::Forest;
use serilab_methods::linear::Linear;

use crate::view::View;

/// More than any plan has.
const MOST_HEADS: u32 = 64;

pub struct Mix {
    pub view: View,
    pub heads: Vec<Linear>,
    /// With what its class shares are multiplied by.
    pub forest: Option<(Forest, f64)>,
    pub classes: usize,
    pub account: Account,
}

impl Mix {
    pub fn load(tensors: &mut Tensors, channels: usize, classes: usize) -> Result<Self> {
        let view = View::load(&mut tensors.unnest("view."), channels)?;
        let channels = view.channels.as_ref().map_or(channels, Vec::len);
        let members: Vec<u32> = tensors.take_shaped("mix.members", &[2])?;
        if members[0] > MOST_HEADS {
            return Err(Error::damaged("its list of members is impossible"));
        }
        let head = |index| Linear::load(&mut tensors.unnest(&format!("linear{index}.")), channels, classes);
        let heads = (0..members[0]).map(head).collect::<Result<_>>()?;
        let mut forest = None;
        if members[1] > 0 {
            let factor = tensors.take_shaped("mix.forest_factor", &[1])?[0];
            forest = Some((Forest::load(&mut tensors.unnest("forest."), channels, classes)?, factor));
        }
        Ok(Self { view, heads, forest, classes, account: Account::default() })
    }
}

#[async_trait(?Send)]
impl Classifier for Mix {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let viewed = self.view.apply(series);
        let series = viewed.as_ref().unwrap_or(series);
        let mut costs: Vec<f64> = self.heads.iter().map(|head| head.cost(series)).collect();
        costs.extend(self.forest.as_ref().map(|(forest, _)| forest.cost(series)));
        let (jobs, mut logits) = (job.split_by(&costs), Array2::zeros((series.len(), self.classes)));
        let mut add = |factor: f64, scores: Array2<f64>| {
            logits.iter_mut().zip(&scores).for_each(|(logit, score)| *logit += factor * score);
        };
        for (head, job) in self.heads.iter().zip(&jobs) {
            add(1.0, head.scores(series, job).await?);
        }
        if let Some((forest, factor)) = &self.forest {
            add(*factor, forest.shares(series, &jobs[self.heads.len()]).await?);
        }
        Ok(softmax(logits, 1.0))
    }

    fn save(&self, tensors: &mut Tensors) {
        tensors.nest("view.", &|tensors| self.view.save(tensors));
        tensors.put("mix.members", vec![self.heads.len() as u32, self.forest.is_some().into()]);
        for (index, head) in self.heads.iter().enumerate() {
            tensors.nest(&format!("linear{index}."), &|tensors| head.save(tensors));
        }
        if let Some((forest, factor)) = &self.forest {
            tensors.put("mix.forest_factor", vec![*factor]);
            tensors.nest("forest.", &|tensors| forest.save(tensors));
        }
    }

    fn account(&self) -> Account {
        self.account.clone()
    }
}
