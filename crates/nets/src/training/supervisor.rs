//! What happens between rounds: reporting, keeping checkpoints, and deciding whether a member goes on.

use std::hash::{DefaultHasher, Hash, Hasher};

use serilab_core::text::{count, grouped};
use serilab_core::{Account, Checkpoints, Error, History, Job, Meter, News, Result, Series, wire};

use super::member::{Member, Phase};
use super::plan::Plan;
use crate::ensemble::Ensemble;
use crate::network::Network;

/// Changes whenever the same settings would train differently, so that no run resumes from another's state.
const REVISION: u32 = 1;

pub struct Supervisor<'a> {
    plan: &'a Plan,
    series: &'a Series,
    meter: &'a Meter,
    /// With the start of this fit's keys.
    checkpoints: Option<(&'a dyn Checkpoints, String)>,
    /// The members of earlier models, and then a seat for each new one.
    earlier: Vec<Network>,
    seats: Vec<Seat>,
    /// The first new member, each time that its epochs have more than doubled, and at its end.
    stages: Vec<(usize, Network)>,
    account: Account,
}

/// What is known of a member while a worker has it.
#[derive(Default)]
struct Seat {
    epochs: usize,
    done: f64,
    stopped: bool,
    finished: Option<Member>,
}

impl Seat {
    fn network(&self, plan: &Plan) -> Option<&Network> {
        let member = self.finished.as_ref()?;
        Some(member.best.as_ref().filter(|_| plan.keeps_best || self.stopped).unwrap_or(&member.last))
    }
}

impl<'a> Supervisor<'a> {
    pub fn new(plan: &'a Plan, series: &'a Series, earlier: Vec<Network>, job: &'a Job) -> Self {
        let (checkpoints, members) = (
            job.checkpoints().map(|store| (store, fingerprint(plan, series, &earlier))),
            plan.member_seeds.len(),
        );
        job.meter().tell(News::Started(members));
        job.meter().report_at(0.0, "Starting");
        let seats = (earlier.len()..members).map(|_| Seat::default()).collect();
        Self {
            plan,
            series,
            meter: job.meter(),
            checkpoints,
            earlier,
            seats,
            stages: Vec::new(),
            account: Account::default(),
        }
    }

    /// Of these members, those that have something left to do.
    pub fn begin(&mut self, members: &[usize]) -> Vec<Member> {
        let members: Vec<Member> = members.iter().map(|&index| self.resume(index)).collect();
        if members.iter().any(|member| member.steps > 0) {
            let note = "Resumed from a checkpoint. The time to fit leaves out what came before it.";
            self.meter.tell(News::Note(note.to_owned()));
            self.note(note.to_owned());
        }
        members.into_iter().filter_map(|member| self.seat(member)).collect()
    }

    pub fn note(&mut self, note: String) {
        if !self.account.notes.contains(&note) {
            self.account.notes.push(note);
        }
    }

    /// The kept weights of a member that is finished.
    pub fn network(&self, member: usize) -> &Network {
        let new =
            || self.seats[member - self.earlier.len()].network(self.plan).expect("the member is finished");
        self.earlier.get(member).unwrap_or_else(new)
    }

    /// A checkpoint that cannot be read is as good as none.
    fn resume(&self, index: usize) -> Member {
        let stored = self.checkpoints.as_ref().and_then(|(store, key)| store.load(&format!("{key}-{index}")));
        let resumed = stored
            .and_then(|mut tensors| Member::resume(index, &self.plan.design.graph(), &mut tensors).ok());
        resumed.unwrap_or(Member { index, ..Member::default() })
    }

    /// Takes a member back from a round on the named device, and returns it if it needs another.
    pub fn accept(&mut self, mut member: Member, device: &str) -> Result<Option<Member>> {
        if member.phase == Phase::Diverged {
            return Err(self.diverged(&member));
        }
        self.account.device = Some(device.to_owned());
        let epochs = member.history.epochs.len();
        let is_due =
            |&(last, _): &(usize, _)| epochs > 2 * last || member.phase == Phase::Done && epochs > last;
        if member.index == self.earlier.len() && self.stages.last().is_none_or(is_due) {
            self.stages.push((epochs, member.last.clone()));
        }
        let seat = &mut self.seats[member.index - self.earlier.len()];
        let stops = self.meter.is_stopped() && member.phase == Phase::Learning;
        if let Some((store, key)) = self.checkpoints.as_ref().filter(|_| !seat.stopped) {
            let state = || member.checkpoint(&self.plan.design.graph());
            store.offer(&format!("{key}-{}", member.index), stops || member.phase == Phase::Done, &state);
        }
        if stops {
            (member.phase, seat.stopped) = (Phase::Stopping, true);
        }
        Ok(self.seat(member))
    }

    fn seat(&mut self, member: Member) -> Option<Member> {
        let (plan, index, epochs) = (self.plan, member.index, &member.history.epochs);
        let seat = &mut self.seats[index - self.earlier.len()];
        if epochs.len() > seat.epochs {
            self.meter.tell(News::Learned(index, epochs[seat.epochs..].to_vec()));
        }
        seat.epochs = epochs.len();
        seat.done = member.steps as f64 / (plan.steps_per_epoch() as f64 * plan.rules.epochs as f64);
        let unfinished = if member.phase == Phase::Done {
            self.meter.tell(News::Ended(index));
            (seat.done, seat.finished) = (1.0, Some(member));
            None
        } else {
            Some(member)
        };
        let done = self.seats.iter().map(|seat| seat.done).sum::<f64>() / self.seats.len() as f64;
        self.meter.report_at(done, &self.place());
        unfinished
    }

    fn place(&self) -> String {
        let mut busy =
            (self.earlier.len() + 1..).zip(&self.seats).filter(|(_, seat)| seat.finished.is_none());
        let epoch =
            |seat: &Seat| format!("{} of {}", grouped(seat.epochs + 1), grouped(self.plan.rules.epochs));
        let place = match self.plan.diversity {
            Some(_) => busy.next().map(|(number, seat)| {
                format!("Network {number} of {}, epoch {}", self.plan.member_seeds.len(), epoch(seat))
            }),
            None => {
                busy.min_by_key(|(_, seat)| seat.epochs).map(|(_, seat)| format!("Epoch {}", epoch(seat)))
            }
        };
        place.filter(|_| !self.meter.is_stopped()).unwrap_or("Finishing".to_owned())
    }

    fn diverged(&self, member: &Member) -> Error {
        let largest = self.series.values().iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
        let rate = self.plan.rules.rate;
        let (cause, fix) = match largest > 1e3 {
            true => (
                format!("the values are as large as {largest:.0e}"),
                "Set `normalize` to `series` or `train`.".to_owned(),
            ),
            false => (
                format!("the learning rate of {rate} is too high"),
                format!("Set `rate` to {} or less.", (rate / 10.0).min(1e-3)),
            ),
        };
        let epoch = (member.history.epochs.len() + 1).min(self.plan.rules.epochs);
        Error::new(format!("training overflowed (NaN) by epoch {epoch}, probably because {cause}"), fix)
    }

    pub fn finish(mut self) -> Ensemble {
        let (mut members, planned) = (std::mem::take(&mut self.earlier), self.plan.member_seeds.len());
        let (mut histories, mut both_ends) =
            (vec![History::default(); members.len()], vec![None; members.len()]);
        let mut stopped_after = None;
        for seat in self.seats {
            let Some((network, member)) = seat.network(self.plan).cloned().zip(seat.finished) else { break };
            // A later member that was stopped before it qualified is not yet worth having.
            if self.plan.diversity.is_some() && member.index > 0 && member.best.is_none() {
                break;
            }
            if seat.stopped {
                stopped_after = Some(seat.epochs.min(stopped_after.unwrap_or(usize::MAX)));
            }
            members.push(network);
            histories.push(member.history);
            both_ends.push(Some([member.best.unwrap_or_else(|| member.last.clone()), member.last]));
        }
        let mut account = Account {
            histories,
            partial: stopped_after.is_some() || members.len() < planned,
            ..self.account
        };
        account.notes.extend(stopped_after.map(|epochs| match epochs {
            0 => "Stopped within the first epoch, so the model has learned very little.".to_owned(),
            _ => format!(
                "Stopped after {} of {}. The model has the best weights up to then.",
                grouped(epochs),
                count(self.plan.rules.epochs, "epoch")
            ),
        }));
        if members.len() < planned {
            account.notes.push(format!("Stopped with {} of {}.", members.len(), count(planned, "member")));
        }
        Ensemble { design: self.plan.design, members, both_ends, stages: self.stages, account }
    }
}

/// Names the data, the settings, the seeds and the earlier members together.
fn fingerprint(plan: &Plan, series: &Series, earlier: &[Network]) -> String {
    let (mut hasher, values) = (DefaultHasher::new(), bytemuck::cast_slice::<f32, u8>(series.values()));
    (REVISION, env!("CARGO_PKG_VERSION"), wire::encode(&(plan, earlier)), values).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
