//! Answering the page's calls.

use std::cell::{Cell, OnceCell};
use std::convert::Infallible;
use std::pin::pin;
use std::rc::Rc;

use futures::future::select;
use js_sys::Date;
use serilab_core::{Dataset, Error, Job, Pool, Progress, Result, wire};
use serilab_engine::examples::EXAMPLES;
use serilab_engine::{ModelCard, Problem, Summary};
use serilab_formats::{Columns, Decode, File, Part, Split, container, stored};
use wasm_bindgen::JsCast;
use web_sys::Blob;

use crate::pool::Helpers;
use crate::{Answer, Bytes, Call, Content, Link, Opened, Skills, blob, bytes};

/// The files of one drop are held together with their values, in at most 4 GB.
const MOST_DROPPED_BYTES: f64 = 1.5e9;
const BLOATED_BYTES: u32 = 800_000_000;
const PROGRESS_MILLISECONDS: f64 = 40.0;

thread_local! {
    // A job's progress callback must be `Send`, so it cannot own the link.
    static PAGE: OnceCell<Rc<Link>> = const { OnceCell::new() };
    static LAST_REPORT: Cell<f64> = const { Cell::new(0.0) };
}

pub async fn serve(skills: Skills, page: Link, helpers: Vec<Link>) -> Result<Infallible> {
    let page = PAGE.with(|cell| cell.get_or_init(|| Rc::new(page)).clone());
    let pool = (!helpers.is_empty()).then(|| Rc::new(Helpers(helpers)) as Rc<dyn Pool>);
    let mut recent = Recent::default();
    loop {
        let (call, blobs) = page.receive().await?;
        let outcome = match call {
            Call::Open { names, columns } => open(names, &blobs, &columns, skills.decode).await,
            Call::Example(index) => opened(example(index), Vec::new()),
            Call::Ask { name, request, keys, seed, device } => {
                let job = Job::new(seed)
                    .with_device(device)
                    .with_progress(report)
                    .with_news(|news| tell(&Answer::News(news)));
                let job = pool.iter().cloned().fold(job, Job::with_pool);
                let reply = async {
                    (skills.answer)(&name, &request, &recent.problem(keys, &blobs).await?, &job).await
                };
                let stop = async {
                    while let (Call::Stop, _) = page.receive().await? {
                        job.canceller().stop();
                    }
                    Err(crate::unknown("how to take two calls at once"))
                };
                select(pin!(reply), pin!(stop)).await.factor_first().0.map(|reply| (reply, Vec::new()))
            }
            // The request was already answered.
            Call::Stop => continue,
        };
        let (reply, blobs) = match outcome {
            Ok((reply, blobs)) => (Ok(Bytes(reply)), blobs),
            Err(error) => (Err(error), Vec::new()),
        };
        let memory = wasm_bindgen::memory().unchecked_into::<js_sys::WebAssembly::Memory>().buffer();
        let bloated = memory.unchecked_into::<js_sys::ArrayBuffer>().byte_length() > BLOATED_BYTES;
        page.send(&Answer::Done { reply, bloated }, &blobs)?;
    }
}

fn report(progress: Progress) {
    let now = Date::now();
    if now - LAST_REPORT.get() >= PROGRESS_MILLISECONDS {
        LAST_REPORT.set(now);
        tell(&Answer::Progress(progress));
    }
}

fn tell(answer: &Answer) {
    PAGE.with(|page| page.get().map(|page| page.send(answer, &[])));
}

/// The data sets of the last request, since the next is usually about the same ones.
#[derive(Default)]
struct Recent(Vec<(String, Dataset)>);

impl Recent {
    async fn problem(&mut self, keys: Vec<String>, blobs: &[Blob]) -> Result<Problem> {
        self.0.retain(|(key, _)| keys.contains(key));
        let mut splits = Vec::new();
        for (key, blob) in keys.into_iter().zip(blobs) {
            let known = self.0.iter().find(|(known, _)| *known == key).map(|(_, data)| data.clone());
            let data = match known {
                Some(data) => data,
                None => self.0.push_mut((key, stored::unpack(&bytes(blob).await?)?)).1.clone(),
            };
            splits.push(data);
        }
        Ok(Problem { data: splits.remove(0), test: splits.pop() })
    }
}

type Reply = Result<(Vec<u8>, Vec<Blob>)>;

async fn open(names: Vec<String>, blobs: &[Blob], columns: &Columns, decode: Decode) -> Reply {
    let size: f64 = blobs.iter().map(Blob::size).sum();
    if size > MOST_DROPPED_BYTES {
        let problem = format!(
            "these files hold {:.1} GB, and the page opens {} GB at a time",
            size / 1e9,
            MOST_DROPPED_BYTES / 1e9
        );
        return Err(Error::new(problem, "Add them one by one, or use the serilab program."));
    }
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for (name, blob) in names.into_iter().zip(blobs) {
        match bytes(blob).await {
            Ok(bytes) if container::is_container(&bytes) => {
                let card = ModelCard::read(&bytes).map_err(|error| error.in_file(&name));
                // A copy, because the dropped file may later change on disk.
                others.push(card.and_then(|card| Ok((Content::Model { name, card }, crate::blob(&bytes)?))));
            }
            Ok(bytes) => files.push(File { name, bytes }),
            Err(_) => {
                let fix = "If it is a folder, open it and drop the files inside.";
                others.push(Err(Error::new("it could not be read", fix).in_file(&name)));
            }
        }
    }
    let parts = serilab_formats::open_with(&files, columns, decode);
    drop(files);
    opened(parts, others)
}

fn example(index: usize) -> Vec<Part> {
    let (set, Problem { data, test }) = (EXAMPLES[index].name(), EXAMPLES[index].generate());
    let splits = [(Split::Train, data)].into_iter().chain(test.map(|test| (Split::Test, test)));
    splits.map(|(split, data)| Part { set: set.clone(), split: Some(split), data: Ok(data) }).collect()
}

fn opened(parts: Vec<Part>, others: Vec<Result<(Content, Blob)>>) -> Reply {
    let packed = parts.into_iter().map(|Part { set, split, data }| {
        let data = data?;
        Ok((Content::Data { set, split, summary: Summary::of(&data) }, blob(&stored::pack(&data))?))
    });
    let mut blobs = Vec::new();
    let mut keep_blob = |(content, blob)| {
        blobs.push(blob);
        content
    };
    let contents: Vec<Opened> = packed.chain(others).map(|outcome| outcome.map(&mut keep_blob)).collect();
    Ok((wire::encode(&contents), blobs))
}
