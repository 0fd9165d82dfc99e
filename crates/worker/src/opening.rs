//! Reading dropped files.

use serilab_core::{Error, Result, wire};
use serilab_engine::comparison::{Comparison, Gatherer};
use serilab_engine::examples::EXAMPLES;
use serilab_engine::{ModelCard, Problem, Summary};
use serilab_formats::{Columns, Decode, File, Name, Part, Split, container, stored};
use web_sys::Blob;

use crate::{Content, Opened, blob, bytes};

/// The files of one drop are held together with their values, in at most 4 GB.
const MOST_DROPPED_BYTES: f64 = 1.5e9;

type Reply = Result<(Vec<u8>, Vec<Blob>)>;

pub async fn open(names: Vec<String>, blobs: &[Blob], columns: &Columns, decode: Decode) -> Reply {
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
                let fix = "Check that it is still there, and drop it again.";
                others.push(Err(Error::new("it could not be read", fix).in_file(&name)));
            }
        }
    }
    if files.iter().any(Gatherer::holds_results) {
        others.push(results(&files, decode));
        return opened(Vec::new(), others);
    }
    // An archive's folder also holds prose and pictures.
    let is_split = |file: &File| Name::parse(&file.name).split.is_some();
    if files.iter().any(|file| is_in_folder(file) && is_split(file)) {
        files.retain(|file| is_split(file) || !is_in_folder(file));
    }
    let parts = serilab_formats::open_with(&files, columns, decode);
    drop(files);
    opened(parts, others)
}

fn is_in_folder(file: &File) -> bool {
    file.name.contains('/')
}

/// Loose files beside the results are taken for published tables.
fn results(files: &[File], decode: Decode) -> Result<(Content, Blob)> {
    let mut gatherer = Gatherer::new(decode);
    files
        .iter()
        .filter(|file| !is_in_folder(file) || Gatherer::wants(&file.name))
        .try_for_each(|file| gatherer.add(file))?;
    let results = gatherer.finish();
    Comparison::new(&results)?;
    let source =
        files.iter().find(|file| Gatherer::holds_results(file)).and_then(|file| file.name.split('/').next());
    Ok((Content::Results { name: Name::parse(source.unwrap_or_default()).set, results }, blob(&[])?))
}

pub fn example(index: usize) -> Reply {
    let (set, Problem { data, test }) = (EXAMPLES[index].name(), EXAMPLES[index].generate());
    let splits = [(Split::Train, data)].into_iter().chain(test.map(|test| (Split::Test, test)));
    opened(
        splits.map(|(split, data)| Part { set: set.clone(), split: Some(split), data: Ok(data) }).collect(),
        Vec::new(),
    )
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
