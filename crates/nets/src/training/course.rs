//! Training as work. A task advances a member by one short round, so that between rounds the member can
//! be reported on, stored, stopped, or moved to another worker or device.

use std::sync::Arc;

use rand::Rng;
use serde::{Deserialize, Serialize};
use serilab_core::{Series, Work, random};

use super::member::{Member, Phase};
use super::plan::Plan;
use super::references::Reference;
use super::round::Round;
use super::schedule::Schedule;
use crate::network::Network;
use crate::processor::{Processor, Unusable};

#[derive(Serialize, Deserialize)]
pub struct Course {
    pub plan: Arc<Plan>,
    pub series: Arc<Series>,
    /// The members to differ from, if any.
    pub references: Vec<Reference>,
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
        let Self { plan, series, references } = self;
        let seed = random(plan.seed, "member", plan.member_seeds[member.index]).next_u64();
        let round = Round { plan, series, references, graph: plan.design.graph(), on, seed };
        let mut schedule = Schedule::after(plan.rules(member.index), &member.history.epochs);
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
