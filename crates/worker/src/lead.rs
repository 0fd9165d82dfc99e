//! Answering the page's calls.

use std::cell::{Cell, OnceCell};
use std::convert::Infallible;
use std::pin::pin;
use std::rc::Rc;

use futures::future::select;
use js_sys::Date;
use serilab_core::{Dataset, Job, Pool, Progress, Result};
use serilab_engine::Problem;
use serilab_formats::stored;
use wasm_bindgen::JsCast;
use web_sys::Blob;

use crate::pool::Helpers;
use crate::{Answer, Bytes, Call, Link, Skills, bytes};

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
            Call::Read(order) => (skills.read)(order, &blobs, &Job::new(0).with_progress(report)),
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
