//! Work as independent tasks, which threads and web workers run alike.

use std::any::type_name;

use async_trait::async_trait;

use crate::wire::{self, Wire};
use crate::{Error, Result};

/// The input that a set of tasks shares, and how to run one of them.
///
/// How work is cut into tasks must depend on the data alone, never on the number of threads: that
/// is what makes a result repeat.
pub trait Work: Wire {
    type Task: Wire;
    type Output: Wire;

    fn run(&self, task: Self::Task) -> Self::Output;

    /// The memory that one running task needs, where that is large enough to limit parallelism.
    fn task_bytes(&self) -> u64 {
        0
    }
}

/// Lets a worker find the code for work that reaches it as bytes.
#[derive(Clone, Copy)]
pub struct WorkKind {
    name: fn() -> &'static str,
    open: fn(&[u8]) -> Result<Runner>,
}

/// Turns an encoded task into its encoded output.
pub type Runner = Box<dyn Fn(&[u8]) -> Result<Vec<u8>>>;

impl WorkKind {
    pub const fn of<W: Work>() -> Self {
        Self {
            // Both ends run the same build, so the compiler's name for the type identifies it.
            name: type_name::<W>,
            open: |shared| {
                let work: W = wire::decode(shared)?;
                Ok(Box::new(move |task| Ok(wire::encode(&work.run(wire::decode(task)?)))))
            },
        }
    }

    pub fn find<'a>(name: &str, mut known: impl Iterator<Item = &'a Self>) -> Result<Self> {
        let found = known.find(|kind| kind.name() == name).copied();
        found.ok_or_else(|| Error::new(format!("a worker does not know the work {name}"), "Reload the page."))
    }

    pub fn name(&self) -> &'static str {
        (self.name)()
    }

    pub fn open(&self, shared: &[u8]) -> Result<Runner> {
        (self.open)(shared)
    }
}

/// Workers that share no memory with the caller.
#[async_trait(?Send)]
pub trait Pool {
    async fn run(&self, batch: Batch<'_>) -> Result<()>;
}

/// Encoded work, as a pool receives it.
pub struct Batch<'a> {
    /// The name of its [`WorkKind`].
    pub kind: &'static str,
    pub shared: Vec<u8>,
    /// The most tasks that may run at once.
    pub width: usize,
    /// After it has run dry, a delivery may add to it.
    pub tasks: &'a mut dyn Iterator<Item = (usize, Vec<u8>)>,
    /// Takes each task's number and output, in any order.
    pub deliver: &'a mut dyn FnMut(usize, &[u8]) -> Result<()>,
}
