//! What the page and its workers say to each other.
//!
//! The page calls one *lead* worker, which runs the engine and deals tasks to *helpers*. Data sets
//! travel as blobs, which the page's own thread passes on without reading.

mod checkpoints;
mod entry;
mod files;
mod importing;
mod lead;
mod link;
mod opening;
mod pool;

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Device, Layout, News, Progress, Result, Role};
use serilab_engine::comparison::Results;
use serilab_engine::{ModelCard, Overview, Summary};
use serilab_formats::{Choices, Columns, Split};

pub use checkpoints::resumable;
pub use entry::{Answerer, Skills, die, serve, unknown};
pub use importing::read_everything;
pub use link::{Link, blob, browser_error, bytes};
pub use opening::read_basics;

#[derive(Serialize, Deserialize)]
pub enum Call {
    Read(Files),
    /// An engine request. Comes with the data set and then any test set, which `keys` identify.
    Ask {
        name: String,
        #[serde(with = "bulk")]
        request: Vec<u8>,
        keys: Vec<String>,
        seed: u64,
        device: Device,
    },
    /// Asks the request under way to end with the best that it has. It gets no answer of its own.
    Stop,
}

/// Each comes with the files that it names.
#[derive(Serialize, Deserialize)]
pub enum Files {
    /// The reply is a list of [`Opened`], with a blob for each success.
    Open { names: Vec<String>, columns: Columns },
    /// Replies as `Open` does.
    Example(usize),
    /// The reply is [`Previewed`].
    Preview { names: Vec<String>, choices: Choices },
    /// Replies as `Open` does.
    Import { names: Vec<String>, choices: Choices },
    /// Records, with their blobs. The reply is one blob.
    Export(Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Progress(Progress),
    News(News),
    /// `bloated` asks for the workers to be replaced, since WebAssembly never returns memory.
    Done {
        reply: Result<Bytes>,
        bloated: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "bulk")] pub Vec<u8>);

pub type Opened = Result<Content>;

#[derive(Serialize, Deserialize)]
pub enum Content {
    Data {
        set: String,
        split: Option<Split>,
        summary: Summary,
    },
    Model {
        name: String,
        card: ModelCard,
    },
    Results {
        name: String,
        results: Results,
    },
    /// The names of the files that are for the import.
    Tables(Vec<String>),
    /// From an exported workspace.
    Record(String),
}

#[derive(Serialize, Deserialize)]
pub struct Previewed {
    pub name: String,
    pub sheets: Vec<String>,
    pub is_partial: bool,
    pub layout: Option<Layout>,
    /// Each with its role and its first cells.
    pub columns: Vec<(String, Role, Vec<String>)>,
    pub outcome: Result<(Summary, Overview)>,
}
