//! The training loop. It advances a member by one short round at a time, so that between rounds the
//! member can be reported on, stored, stopped, or moved to another worker or device. Every draw is named by
//! its member and its epoch or step, so where the rounds are cut changes nothing.

use std::mem::take;
use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use rand::Rng;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serilab_core::{Epoch, Fitness, Series, Work, random};

use super::member::{Member, Phase, Tally};
use super::schedule::{Rules, Schedule};
use crate::architectures::Design;
use crate::ensemble::Network;
use crate::graph::{Graph, Mode};
use crate::ops::{Ops, Optimised};
use crate::processor::{Processor, Unusable, joined, read};

/// The forward multiplications in a round of a few tenths of a second, and its most steps.
const CPU_ROUND: (u64, u64) = (if cfg!(target_family = "wasm") { 2_000_000_000 } else { 8_000_000_000 }, 128);
const GPU_ROUND: (u64, u64) = (100_000_000_000, 32);
/// Storing and revisiting a value takes about as long as this many multiplications.
const VALUE_COST: u64 = 40;
/// What each batch adds to the running statistics.
const MOMENTUM: f32 = 0.01;
/// Statistics are measured on at most about this many steps, though on no fewer than this many cases.
const MEASURED: (usize, usize) = (16_384, 128);

/// What all members learn, and how.
#[derive(Serialize, Deserialize)]
pub struct Course {
    pub plan: Plan,
    pub series: Arc<Series>,
}

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub design: Design,
    pub rules: Rules,
    pub seed: u64,
    pub batch: usize,
    pub keeps_best: bool,
    pub measures_statistics: bool,
    pub targets: Vec<usize>,
    /// The cases to learn from, and those that only judge each epoch.
    pub learned: Vec<usize>,
    pub set_aside: Vec<usize>,
}

impl Plan {
    pub fn steps_per_epoch(&self) -> u64 {
        self.learned.len().div_ceil(self.batch) as u64
    }
}

impl Work for Course {
    type Task = Member;
    type Output = Member;

    fn run(&self, member: Member) -> Member {
        Processor::on_cpu(async |cpu| self.advance(member, cpu).await)
    }

    fn task_bytes(&self) -> u64 {
        self.plan.design.graph().bytes(self.plan.batch)
    }
}

impl Course {
    pub async fn advance(&self, mut member: Member, on: &Processor) -> Result<Member, Unusable> {
        let seed = random(self.plan.seed, "member", member.index as u64).next_u64();
        let round =
            Round { plan: &self.plan, series: &self.series, graph: self.plan.design.graph(), on, seed };
        let mut schedule = Schedule::after(self.plan.rules, &member.history.epochs);
        if member.steps == 0 {
            member.last = Network {
                weights: round.graph.weights.initial(seed),
                statistics: round.graph.statistics.initial(seed),
            };
            (member.means, member.squares) =
                (vec![0.0; member.last.weights.len()], vec![0.0; member.last.weights.len()]);
        }
        if member.phase == Phase::Learning {
            round.learn(&mut member, &mut schedule).await?;
        }
        if member.phase == Phase::Stopping || (member.phase == Phase::Learning && schedule.is_over()) {
            round.conclude(&mut member, &schedule).await?;
        }
        Ok(member)
    }
}

struct Round<'a> {
    plan: &'a Plan,
    series: &'a Series,
    graph: Graph,
    on: &'a Processor,
    /// The member's own.
    seed: u64,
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

    async fn learn(&self, member: &mut Member, schedule: &mut Schedule) -> Result<(), Unusable> {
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
                let gradient = self.gradient(&state, cases, member.steps, &mut seen);
                state = self.on.ops.adam(state, gradient, schedule.rate, member.steps);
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

    /// The gradient of the batch's mean cross-entropy. Adds its logits and statistics to `seen`.
    fn gradient(
        &self,
        [weights, ..]: &Optimised,
        cases: &[usize],
        step: u64,
        seen: &mut Vec<Tensor<3>>,
    ) -> Tensor<3> {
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
        let loss = (log_softmax(output.logits, 2)
            * self.on.tensor([cases.len(), 1, classes], shares).autodiff())
        .sum();
        let mut gradients = loss.backward();
        joined(
            weights
                .iter()
                .map(|array| array.grad_remove(&mut gradients).expect("every weight reaches the loss")),
        )
    }

    fn take_in<'a>(
        &self,
        mut seen: &[f32],
        batches: impl Iterator<Item = (&'a [usize], u64)>,
        member: &mut Member,
    ) {
        let mut next = |count| seen.split_off(..count).expect("every batch was seen");
        for (cases, step) in batches {
            cases
                .iter()
                .for_each(|&case| member.tally.add(next(self.plan.design.classes), self.plan.targets[case]));
            // At first a plain mean, which forgets the starting values at once.
            let statistics = &mut member.last.statistics;
            blend(next(statistics.len()), MOMENTUM.max(1.0 / step as f32), statistics);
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
        let epoch = Epoch { training: take(&mut member.tally).fitness(), validation, rate: schedule.rate };
        if schedule.observe(member.history.epochs.push_mut(epoch)) {
            member.best = network;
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
            .for_each(|(logits, &case)| tally.add(logits, self.plan.targets[case]));
        Ok(tally.fitness())
    }

    async fn conclude(&self, member: &mut Member, schedule: &Schedule) -> Result<(), Unusable> {
        let best = schedule.best_epoch().filter(|_| self.plan.keeps_best || member.phase == Phase::Stopping);
        let network = take(if best.is_some() { &mut member.best } else { &mut member.last });
        member.history.kept = best.or(member.history.epochs.len().checked_sub(1));
        let last = self.settled(network).await?;
        let phase = if all_finite(&last.weights) && all_finite(&last.statistics) {
            Phase::Done
        } else {
            Phase::Diverged
        };
        *member = Member {
            index: member.index,
            phase,
            steps: member.steps,
            last,
            history: take(&mut member.history),
            ..Member::default()
        };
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
