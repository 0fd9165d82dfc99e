//! Reading dropped files, and writing the workspace.

use js_sys::Array;
use serilab_core::{Error, Job, Result, wire};
use serilab_engine::examples::EXAMPLES;
use serilab_engine::{ModelCard, Problem, Summary};
use serilab_formats::tables::{TEXTS, are_tables};
use serilab_formats::text::needs_full_reader;
use serilab_formats::{Abilities, Columns, Input, Name, Part, Split, container, stored, tsml, workspace};
use web_sys::Blob;

use crate::{Content, Files, Opened, blob, browser_error, files};

/// Files other than tables are held together with their values, in at most 4 GB.
const MOST_DROPPED_BYTES: f64 = 1.5e9;

pub type Reply = Result<(Vec<u8>, Vec<Blob>)>;
type Item = Result<(Content, Blob)>;

/// What the first download can do. It hands tables, zips, results and other encodings on to the full reader.
pub fn read_basics(order: Files, blobs: &[Blob], _: &Job) -> Reply {
    let pass_on: Claim = |inputs, columns| {
        let is_result = |file: &Input| tsml::number(&file.name).is_some();
        (inputs.iter().any(is_result) || are_tables(inputs, &columns.into(), Abilities::FEW))
            .then(|| Err(needs_full_reader()))
    };
    match order {
        Files::Open { names, columns } => open(names, blobs, &columns, Abilities::FEW, pass_on),
        Files::Example(index) => example(index),
        Files::Export(records) => {
            let entry =
                |(record, blob): (String, &Blob)| workspace::Entry { record, bytes: blob.size() as u64 };
            let head =
                blob(&workspace::head(&records.into_iter().zip(blobs).map(entry).collect::<Vec<_>>()))?;
            let file = Blob::new_with_blob_sequence(&[&head].into_iter().chain(blobs).collect::<Array>());
            Ok((Vec::new(), vec![file.map_err(browser_error)?]))
        }
        Files::Preview { .. } | Files::Import { .. } => Err(crate::unknown("tables")),
    }
}

/// Answers for all the data files of a drop, if they are not for the archives' readers.
pub(crate) type Claim = fn(&[Input], &Columns) -> Option<Result<Content>>;

pub(crate) fn open(
    names: Vec<String>,
    blobs: &[Blob],
    columns: &Columns,
    abilities: Abilities,
    claim: Claim,
) -> Reply {
    let (mut inputs, mut others) = (Vec::new(), Vec::new());
    for (input, dropped) in files::inputs(names, blobs).into_iter().zip(blobs) {
        let extension = Name::parse(&input.name).extension;
        if extension == workspace::EXTENSION {
            others.extend(
                records(&input, dropped).unwrap_or_else(|error| vec![Err(error.in_file(&input.name))]),
            );
        } else if !TEXTS.contains(&extension.as_str())
            && input.head(9).is_ok_and(|head| container::is_container(&head))
        {
            others.push(model(&input));
        } else {
            inputs.push(input);
        }
    }
    if let Some(content) = claim(&inputs, columns) {
        others.push(content.and_then(|content| Ok((content, blob(&[])?))));
        return opened(Vec::new(), others);
    }
    let size: f64 = inputs.iter().map(|input| input.size as f64).sum();
    if size > MOST_DROPPED_BYTES {
        let problem = format!(
            "these files hold {:.1} GB, and the page opens {} GB at a time",
            size / 1e9,
            MOST_DROPPED_BYTES / 1e9
        );
        return Err(Error::new(problem, "Add them one by one, or use the serilab program."));
    }
    // An archive's folder also holds prose and pictures.
    let is_split = |file: &Input| Name::parse(&file.name).split.is_some();
    if inputs.iter().any(|file| is_in_folder(file) && is_split(file)) {
        inputs.retain(|file| is_split(file) || !is_in_folder(file));
    }
    opened(serilab_formats::open_with(&inputs, columns, abilities), others)
}

pub(crate) fn is_in_folder(file: &Input) -> bool {
    file.name.contains('/')
}

/// The blob is a copy, because the dropped file may later change on disk.
fn model(input: &Input) -> Item {
    let file = input.whole()?;
    let card = ModelCard::read(&file.bytes).map_err(|error| error.in_file(&file.name))?;
    Ok((Content::Model { name: file.name, card }, blob(&file.bytes)?))
}

fn records(input: &Input, dropped: &Blob) -> Result<Vec<Item>> {
    let copy = |(record, bytes): (String, std::ops::Range<u64>)| {
        let piece =
            dropped.slice_with_f64_and_f64(bytes.start as f64, bytes.end as f64).map_err(browser_error)?;
        Ok((Content::Record(record), blob(&files::input(input.name.clone(), piece).whole()?.bytes)?))
    };
    Ok(workspace::records(input)?.into_iter().map(copy).collect())
}

fn example(index: usize) -> Reply {
    let (set, Problem { data, test }) = (EXAMPLES[index].name(), EXAMPLES[index].generate());
    let splits = [(Split::Train, data)].into_iter().chain(test.map(|test| (Split::Test, test)));
    opened(
        splits.map(|(split, data)| Part { set: set.clone(), split: Some(split), data: Ok(data) }).collect(),
        Vec::new(),
    )
}

pub(crate) fn opened(parts: Vec<Part>, others: Vec<Item>) -> Reply {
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
