//! The device that a network runs on, and moving numbers to it and back.

#[cfg(feature = "gpu")]
mod gpu;

use std::panic::AssertUnwindSafe;

use burn::tensor::{Tensor, TensorData};
use futures::FutureExt;
use serilab_core::{Device, Job, News, Series};
use serilab_kernels::InstructionSet;

use crate::architectures::Design;
use crate::ops::Ops;

#[derive(Clone)]
pub struct Processor {
    device: burn::tensor::Device,
    pub ops: Ops,
    pub name: String,
}

/// Why a GPU cannot be used, as a clause.
#[derive(Debug, Clone)]
pub struct Unusable(pub String);

impl Processor {
    pub fn cpu() -> Self {
        Self {
            device: burn::tensor::Device::flex(),
            ops: Ops::Fused(InstructionSet::best()),
            name: "CPU".to_owned(),
        }
    }

    /// Runs `work` on the CPU, where it neither waits nor fails.
    pub fn on_cpu<T>(work: impl AsyncFnOnce(&Self) -> Result<T, Unusable>) -> T {
        work(&Self::cpu()).now_or_never().expect("the CPU never waits").expect("the CPU is never lost")
    }

    /// Runs `work` on a GPU if the job's choice allows one. Whatever it leaves undone is for the CPU, and
    /// the user is then told why, both at once and by the sentence returned.
    pub async fn try_gpu(
        job: &Job,
        design: &Design,
        work: impl AsyncFnOnce(&Self) -> Result<(), Unusable>,
    ) -> Option<String> {
        // On a GPU each step of an LSTM is dozens of tiny launches, each waiting for the last.
        if job.device() == Device::Cpu || (job.device() == Device::Auto && design.is_recurrent()) {
            return None;
        }
        let note = match guarded(gpu::open(job.device())).await {
            Err(_) if job.device() == Device::Auto => return None,
            Err(Unusable(cause)) => format!("No GPU is available ({cause}), so the CPU did the work."),
            Ok(gpu) => {
                let Unusable(cause) = guarded(work(&gpu)).await.err()?;
                format!("The GPU failed ({cause}), so the CPU carried on.")
            }
        };
        job.meter().tell(News::Note(note.clone()));
        Some(note)
    }

    pub fn tensor(&self, shape: [usize; 3], values: Vec<f32>) -> Tensor<3> {
        Tensor::from_data(TensorData::new(values, shape), &self.device)
    }

    pub fn flat(&self, values: Vec<f32>) -> Tensor<3> {
        self.tensor([1, 1, values.len()], values)
    }

    /// Cases of one length as cases × steps × channels.
    pub fn batch(&self, series: &Series, cases: &[usize]) -> Tensor<3> {
        let (steps, channels) = (series.steps(cases[0]), series.channels());
        let mut values = vec![0.0; cases.len() * steps * channels];
        for (&case, values) in cases.iter().zip(values.chunks_mut(steps * channels)) {
            for channel in 0..channels {
                values[channel..]
                    .iter_mut()
                    .step_by(channels)
                    .zip(series.channel(case, channel))
                    .for_each(|(to, from)| *to = *from);
            }
        }
        self.tensor([cases.len(), steps, channels], values)
    }
}

/// The values of `tensors`, one after another, as 1 × 1 × size.
pub fn joined(tensors: impl IntoIterator<Item = Tensor<3>>) -> Tensor<3> {
    Tensor::cat(tensors.into_iter().map(|tensor| tensor.reshape([1, 1, -1])).collect(), 2)
}

pub async fn read(tensor: Tensor<3>) -> Result<Vec<f32>, Unusable> {
    let data = tensor.into_data_async().await.map_err(|error| Unusable::of(&error.to_string()))?;
    Ok(data.try_into_vec().expect("every tensor holds f32"))
}

impl Unusable {
    /// burn's reports list their causes, the first one last, and then a backtrace.
    fn of(report: &str) -> Self {
        let cause = report.split("Backtrace").next().and_then(|causes| causes.rsplit("Caused by:").next());
        let words: Vec<&str> = cause.unwrap_or(report).split_whitespace().collect();
        Self(serilab_core::text::shortened(&words.join(" "), 160))
    }
}

/// burn reports some faults of a device by panicking.
async fn guarded<T>(work: impl Future<Output = Result<T, Unusable>>) -> Result<T, Unusable> {
    AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(|_| Err(Unusable::of("its driver gave up")))
}

#[cfg(not(feature = "gpu"))]
mod gpu {
    use super::{Device, Processor, Unusable};

    pub async fn open(_: Device) -> Result<Processor, Unusable> {
        Err(Unusable::of(match cfg!(target_family = "wasm") {
            true => "this browser offers no working WebGPU",
            false => "this program was built without the `gpu` feature",
        }))
    }
}
