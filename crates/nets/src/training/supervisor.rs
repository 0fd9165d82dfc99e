//! What happens between rounds: reporting, keeping checkpoints, and deciding whether a member goes on.

use std::hash::{DefaultHasher, Hash, Hasher};

use serilab_core::text::{count, grouped};
use serilab_core::{Account, Checkpoints, Error, Job, Meter, News, Result, wire};

use super::Course;
use super::member::{Member, Phase};
use crate::ensemble::Ensemble;

/// Changes whenever the same settings would train differently, so that no run resumes from another's state.
const REVISION: u32 = 1;

pub struct Supervisor<'a> {
    course: &'a Course,
    meter: &'a Meter,
    /// With the start of this course's keys.
    checkpoints: Option<(&'a dyn Checkpoints, String)>,
    seats: Vec<Seat>,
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

impl<'a> Supervisor<'a> {
    /// Also returns the members that have something left to do.
    pub fn start(course: &'a Course, members: usize, job: &'a Job) -> (Self, Vec<Member>) {
        let checkpoints = job.checkpoints().map(|store| (store, fingerprint(course)));
        let seats = (0..members).map(|_| Seat::default()).collect();
        let mut supervisor =
            Self { course, meter: job.meter(), checkpoints, seats, account: Account::default() };
        job.meter().tell(News::Started(members));
        job.meter().report_at(0.0, "Starting");
        let members: Vec<Member> = (0..members).map(|index| supervisor.resume(index)).collect();
        let epochs =
            members.iter().filter(|member| member.steps > 0).map(|member| member.history.epochs.len()).min();
        if let Some(epochs) = epochs {
            let note = format!(
                "Resumed from a checkpoint after {}. The time to fit leaves those out.",
                count(epochs, "epoch")
            );
            job.meter().tell(News::Note(supervisor.account.notes.push_mut(note).clone()));
        }
        let unfinished = members.into_iter().filter_map(|member| supervisor.seat(member)).collect();
        (supervisor, unfinished)
    }

    /// A checkpoint that cannot be read is as good as none.
    fn resume(&self, index: usize) -> Member {
        let stored = self.checkpoints.as_ref().and_then(|(store, key)| store.load(&format!("{key}-{index}")));
        let resumed = stored.and_then(|mut tensors| {
            Member::resume(index, &self.course.plan.design.graph(), &mut tensors).ok()
        });
        resumed.unwrap_or(Member { index, ..Member::default() })
    }

    /// Takes a member back from a round on the named device, and returns it if it needs another.
    pub fn accept(&mut self, mut member: Member, device: &str) -> Result<Option<Member>> {
        if member.phase == Phase::Diverged {
            return Err(self.diverged(&member));
        }
        self.account.device = Some(device.to_owned());
        let (seat, stops) =
            (&mut self.seats[member.index], self.meter.is_stopped() && member.phase == Phase::Learning);
        if let Some((store, key)) = self.checkpoints.as_ref().filter(|_| !seat.stopped) {
            let state = || member.checkpoint(&self.course.plan.design.graph());
            store.offer(&format!("{key}-{}", member.index), stops || member.phase == Phase::Done, &state);
        }
        if stops {
            (member.phase, seat.stopped) = (Phase::Stopping, true);
        }
        Ok(self.seat(member))
    }

    fn seat(&mut self, member: Member) -> Option<Member> {
        let (plan, seat, epochs) = (&self.course.plan, &mut self.seats[member.index], &member.history.epochs);
        if epochs.len() > seat.epochs {
            self.meter.tell(News::Learned(member.index, epochs[seat.epochs..].to_vec()));
        }
        seat.epochs = epochs.len();
        seat.done = member.steps as f64 / (plan.steps_per_epoch() as f64 * plan.rules.epochs as f64);
        let unfinished = if member.phase == Phase::Done {
            (seat.done, seat.finished) = (1.0, Some(member));
            None
        } else {
            Some(member)
        };
        let done = self.seats.iter().map(|seat| seat.done).sum::<f64>() / self.seats.len() as f64;
        let epoch =
            self.seats.iter().filter(|seat| seat.finished.is_none()).map(|seat| seat.epochs + 1).min();
        let place = match epoch {
            Some(epoch) if !self.meter.is_stopped() => {
                format!("Epoch {} of {}", grouped(epoch), grouped(plan.rules.epochs))
            }
            _ => "Finishing".to_owned(),
        };
        self.meter.report_at(done, &place);
        unfinished
    }

    fn diverged(&self, member: &Member) -> Error {
        let largest =
            self.course.series.values().iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
        let rate = self.course.plan.rules.rate;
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
        let epoch = (member.history.epochs.len() + 1).min(self.course.plan.rules.epochs);
        Error::new(format!("training overflowed (NaN) by epoch {epoch}, probably because {cause}"), fix)
    }

    pub fn finish(mut self) -> Ensemble {
        let stopped = self.seats.iter().filter(|seat| seat.stopped).map(|seat| seat.epochs).min();
        self.account.partial = stopped.is_some();
        self.account.notes.extend(stopped.map(|epochs| match epochs {
            0 => "Stopped within the first epoch, so the model has learned very little.".to_owned(),
            _ => format!(
                "Stopped after {} of {}. The model has the best weights up to then.",
                grouped(epochs),
                count(self.course.plan.rules.epochs, "epoch")
            ),
        }));
        let finished = self.seats.into_iter().map(|seat| seat.finished.expect("every member ran to its end"));
        let (members, histories) = finished.map(|member| (member.last, member.history)).unzip();
        Ensemble { design: self.course.plan.design, members, account: Account { histories, ..self.account } }
    }
}

/// Names the data, the settings and the seed together.
fn fingerprint(course: &Course) -> String {
    let mut hasher = DefaultHasher::new();
    (
        REVISION,
        env!("CARGO_PKG_VERSION"),
        wire::encode(&course.plan),
        bytemuck::cast_slice::<f32, u8>(course.series.values()),
    )
        .hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
