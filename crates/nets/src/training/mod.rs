//! From settings and training cases to an ensemble.

mod course;
mod member;
mod plan;
mod references;
mod round;
mod schedule;
mod supervisor;

use std::collections::VecDeque;
use std::sync::Arc;

use serilab_core::text::count;
use serilab_core::{Classifier, Error, Job, News, Params, Result, Training};

pub use course::Course;
use member::Member;
use plan::Plan;
pub use references::Reference;
use supervisor::Supervisor;

use crate::architectures::{Architecture, Design};
use crate::ensemble::Ensemble;
use crate::network::Network;
use crate::processor::Processor;

pub async fn fit(
    architecture: Architecture,
    params: &Params,
    train: &Training,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let plan = Arc::new(Plan::new(architecture, params, train, job)?);
    let (earlier, members) = (earlier_members(plan.design, train)?, plan.member_seeds.len());
    if earlier.len() >= members {
        let problem = format!("the earlier models already hold {}", count(earlier.len(), "member"));
        return Err(Error::new(
            problem,
            "Set `members` to the number that the new model should have in all.",
        ));
    }
    let new: Vec<usize> = (earlier.len()..members).collect();
    let mut supervisor = Supervisor::new(&plan, &train.series, earlier, job);
    let mut course = Course { plan: plan.clone(), series: train.series.clone(), references: Vec::new() };
    for group in new.chunks(if plan.diversity.is_some() { 1 } else { members }) {
        group.iter().for_each(|&member| job.meter().tell(News::Began(member)));
        for member in (course.references.len()..group[0]).filter(|_| plan.diversity.is_some()) {
            course.references.push(
                Reference::new(plan.design, supervisor.network(member).clone(), &train.series, member, job)
                    .await?,
            );
        }
        teach(&course, supervisor.begin(group), &mut supervisor, job).await?;
        if job.meter().is_stopped() {
            break;
        }
    }
    let mut ensemble = supervisor.finish();
    ensemble.account.similarity =
        references::similarity(&plan.design.graph(), &ensemble.members, &train.series);
    Ok(Box::new(ensemble))
}

fn earlier_members(design: Design, train: &Training) -> Result<Vec<Network>> {
    let load = |tensors: &serilab_core::Tensors| Ensemble::members(design, &mut tensors.clone());
    let members = train.earlier.iter().map(load).collect::<Result<Vec<_>>>();
    Ok(members
        .map_err(|_| Error::new("an earlier model is of another network", "Use the method that trained it."))?
        .concat())
}

/// Trains `members` side by side, to their ends.
async fn teach(
    course: &Course,
    members: Vec<Member>,
    supervisor: &mut Supervisor<'_>,
    job: &Job,
) -> Result<()> {
    let (mut waiting, mut outcome) = (VecDeque::from(members), Ok(()));
    let fallback = Processor::try_gpu(job, &course.plan.design, async |gpu| {
        // A member leaves the queue only when its round has succeeded, so a lost device loses no more than that.
        while let Some(member) = waiting.front().filter(|_| outcome.is_ok()) {
            let member = course.advance(member.clone(), gpu).await?;
            waiting.pop_front();
            outcome = supervisor
                .accept(member, &gpu.name)
                .map(|next| waiting.extend(next))
                .and(job.meter().check());
        }
        Ok(())
    })
    .await;
    outcome?;
    fallback.into_iter().for_each(|note| supervisor.note(note));
    if !waiting.is_empty() {
        let cpu = Processor::cpu().name;
        job.relay(course, waiting.into(), |member| supervisor.accept(member, &cpu)).await?;
    }
    Ok(())
}
