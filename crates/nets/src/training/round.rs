//! The training loop, one round at a time. Every draw is named by its member and its epoch or step, so where
//! the rounds are cut changes nothing.

use std::mem::take;

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use rand::seq::SliceRandom;
use serilab_core::{Epoch, Fitness, Series, random};

use super::member::{Member, Phase, Tally};
use super::plan::Plan;
use super::references::Reference;
use super::schedule::Schedule;
use crate::graph::{Graph, Mode};
use crate::network::Network;
use crate::ops::{Ops, Optimised};
use crate::processor::{Processor, Unusable, joined, read};

/// The forward multiplications in a round of a few tenths of a second, and its most steps.
const CPU_ROUND: (u64, u64) = (if cfg!(target_family = "wasm") { 2_000_000_000 } else { 8_000_000_000 }, 128);
const GPU_ROUND: (u64, u64) = (100_000_000_000, 32);
/// Storing and revisiting a value takes about as long as this many multiplications.
const VALUE_COST: u64 = 40;
/// Statistics are measured on at most about this many steps, though on no fewer than this many cases.
const MEASURED: (usize, usize) = (16_384, 128);

pub struct Round<'a> {
    pub plan: &'a Plan,
    pub series: &'a Series,
    pub references: &'a [Reference],
    pub graph: Graph,
    pub on: &'a Processor,
    /// The member's own.
    pub seed: u64,
}

impl Round<'_> {
    /// The first rounds are shorter still, so that progress shows at once.
    fn length(&self, steps_done: u64) -> u64 {
        let (budget, most) = if let Ops::Stock = self.on.ops { GPU_ROUND } else { CPU_ROUND };
        let step = self.plan.batch as u64 * (self.graph.multiplications + VALUE_COST * self.graph.values);
        (budget / step).min(most).min(3 * steps_done).max(1)
    }

    fn shuffled(&self, purpose: &str, index: usize) -> Vec<usize> {
        let mut cases = self.plan.learned.clone();
        cases.shuffle(&mut random(self.seed, purpose, index as u64));
        cases
    }

    pub async fn learn(&self, member: &mut Member, schedule: &mut Schedule) -> Result<(), Unusable> {
        let (end, per_epoch) = (member.steps + self.length(member.steps), self.plan.steps_per_epoch());
        let mut state = [&mut member.last.weights, &mut member.means, &mut member.squares]
            .map(|values| self.on.flat(take(values)));
        let mut is_sound = true;
        while member.steps < end && is_sound && !schedule.is_over() {
            let (order, first) = (self.shuffled("order", member.history.epochs.len()), member.steps);
            let batches =
                order.chunks(self.plan.batch).skip((first % per_epoch) as usize).take((end - first) as usize);
            let mut seen = Vec::new();
            for cases in batches.clone() {
                member.steps += 1;
                let gradient = self.gradient(&state, cases, member.steps, &mut seen).await?;
                state = self.on.ops.adam(
                    state,
                    gradient,
                    schedule.rate,
                    member.steps,
                    self.plan.design.conventions,
                );
            }
            // One read for many batches, because each makes a GPU wait.
            self.take_in(&read(joined(seen)).await?, batches.zip(first + 1..), member);
            is_sound = member.tally.is_finite();
            if is_sound && member.steps.is_multiple_of(per_epoch) {
                is_sound = self.end_epoch(&state[0], member, schedule).await?;
            }
        }
        for (values, tensor) in
            [&mut member.last.weights, &mut member.means, &mut member.squares].into_iter().zip(state)
        {
            *values = read(tensor).await?;
            is_sound &= all_finite(values);
        }
        if !is_sound || !all_finite(&member.last.statistics) {
            member.phase = Phase::Diverged;
        }
        Ok(())
    }

    /// The gradient of the batch's loss. Adds its logits, its statistics and any penalty to `seen`.
    async fn gradient(
        &self,
        [weights, ..]: &Optimised,
        cases: &[usize],
        step: u64,
        seen: &mut Vec<Tensor<3>>,
    ) -> Result<Tensor<3>, Unusable> {
        let classes = self.plan.design.classes;
        let weights: Vec<_> = self
            .graph
            .weights
            .split(weights)
            .into_iter()
            .map(|array| array.autodiff().require_grad())
            .collect();
        let mode = Mode::Learning(random(self.seed, "dropout", step));
        let output =
            self.graph.run(self.on.ops, &weights, self.on.batch(self.series, cases).autodiff(), mode);
        seen.push(output.logits.clone().without_autodiff());
        seen.extend(output.statistics);
        let mut shares = vec![0.0; cases.len() * classes];
        for (shares, &case) in shares.chunks_mut(classes).zip(cases) {
            shares[self.plan.targets[case]] = -1.0 / cases.len() as f32;
        }
        let mut loss = (log_softmax(output.logits, 2)
            * self.on.tensor([cases.len(), 1, classes], shares).autodiff())
        .sum();
        if let Some((maps, diversity)) =
            output.maps.zip(self.plan.diversity).filter(|_| !self.references.is_empty())
        {
            let penalty = self.penalty(maps, cases, diversity.scale).await?;
            seen.push(penalty.clone().without_autodiff());
            loss = loss * self.plan.rules.weights[0] + penalty.reshape([1]) * self.plan.rules.weights[1];
        }
        let mut gradients = loss.backward();
        Ok(joined(
            weights
                .iter()
                .map(|array| array.grad_remove(&mut gradients).expect("every weight reaches the loss")),
        ))
    }

    async fn penalty(&self, maps: Tensor<3>, cases: &[usize], scale: f32) -> Result<Tensor<3>, Unusable> {
        let mut others = Vec::new();
        for reference in self.references {
            others.push(reference.maps(&self.graph, self.series, cases, self.on).await?);
        }
        let others: Vec<_> = others
            .iter()
            .map(|(maps, starts)| starts.iter().map(|&start| &maps[start..]).collect())
            .collect();
        Ok(self.on.ops.penalty(maps, &others, scale))
    }

    fn take_in<'a>(
        &self,
        mut seen: &[f32],
        batches: impl Iterator<Item = (&'a [usize], u64)>,
        member: &mut Member,
    ) {
        let mut next = |count| seen.split_off(..count).expect("every batch was seen");
        let (conventions, classes) = (self.plan.design.conventions, self.plan.design.classes);
        for (cases, step) in batches {
            let (logits, statistics) = (next(cases.len() * classes), &mut member.last.statistics);
            // At first a plain mean, which forgets the starting values at once.
            blend(next(statistics.len()), conventions.momentum().max(1.0 / step as f32), statistics);
            let penalty = if self.references.is_empty() { 0.0 } else { next(1)[0] };
            for (logits, &case) in logits.chunks(classes).zip(cases) {
                member.tally.add(
                    (logits, self.plan.targets[case]),
                    penalty,
                    conventions.case_weight(cases.len()),
                );
            }
        }
    }

    /// Returns whether the losses are numbers.
    async fn end_epoch(
        &self,
        weights: &Tensor<3>,
        member: &mut Member,
        schedule: &mut Schedule,
    ) -> Result<bool, Unusable> {
        let network =
            Network { weights: read(weights.clone()).await?, statistics: member.last.statistics.clone() };
        let validation =
            if self.plan.set_aside.is_empty() { None } else { Some(self.validate(&network).await?) };
        if validation.is_some_and(|fitness| !fitness.loss.is_finite()) {
            return Ok(false);
        }
        let tally = take(&mut member.tally);
        let penalty = (!self.references.is_empty()).then(|| tally.penalty());
        let epoch = Epoch { training: tally.fitness(), validation, rate: schedule.rate, penalty };
        if schedule.observe(member.history.epochs.push_mut(epoch)) {
            member.best = Some(network);
        }
        Ok(true)
    }

    async fn validate(&self, network: &Network) -> Result<Fitness, Unusable> {
        let (cases, mut tally) = (&self.plan.set_aside, Tally::default());
        let logits =
            self.settled(network.clone()).await?.logits(&self.graph, self.series, cases, self.on).await?;
        logits
            .chunks(self.plan.design.classes)
            .zip(cases)
            .for_each(|(logits, &case)| tally.add((logits, self.plan.targets[case]), 0.0, 1.0));
        Ok(tally.fitness())
    }

    pub async fn conclude(&self, member: &mut Member, schedule: &Schedule) -> Result<(), Unusable> {
        let best = schedule.best_epoch().filter(|_| self.plan.keeps_best || member.phase == Phase::Stopping);
        member.history.kept = best.or(member.history.epochs.len().checked_sub(1));
        let kept = member.best.as_mut().filter(|_| best.is_some()).unwrap_or(&mut member.last);
        *kept = self.settled(take(kept)).await?;
        member.phase = if all_finite(&kept.weights) && all_finite(&kept.statistics) {
            Phase::Done
        } else {
            Phase::Diverged
        };
        (member.means, member.squares) = (Vec::new(), Vec::new());
        Ok(())
    }

    /// The network with statistics measured for its own weights, if the plan asks for that.
    async fn settled(&self, mut network: Network) -> Result<Network, Unusable> {
        if !self.plan.measures_statistics {
            return Ok(network);
        }
        let (weights, mut cases) = (
            self.graph.weights.split(&self.on.flat(network.weights.clone())),
            self.shuffled("statistics", 0),
        );
        cases.truncate((MEASURED.0 / self.plan.design.steps).max(MEASURED.1));
        let mut measured = 0;
        for cases in cases.chunks(self.plan.batch) {
            let output =
                self.graph.run(self.on.ops, &weights, self.on.batch(self.series, cases), Mode::Measuring);
            measured += cases.len();
            blend(
                &read(joined(output.statistics)).await?,
                cases.len() as f32 / measured as f32,
                &mut network.statistics,
            );
        }
        Ok(network)
    }
}

fn blend(new: &[f32], share: f32, average: &mut [f32]) {
    average.iter_mut().zip(new).for_each(|(average, new)| *average = (1.0 - share) * *average + share * new);
}

fn all_finite(values: &[f32]) -> bool {
    // Without an early exit, the loop is vectorised.
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}
