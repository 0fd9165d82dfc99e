//! Several files at once: zips are unpacked, per-dimension files joined, and copies passed over.

use std::collections::BTreeMap;

use serilab_core::text::count;
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::text::{any_encoding, needs_full_reader, utf8_only};
use crate::{Columns, Decode, Input, Name, Split, zipped};

/// Where one split comes in several formats, the first of these is read.
const PREFERENCE: [&str; 6] = ["ts", "arff", "tsv", "txt", "csv", ""];

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// One split of one data set, or why it could not be read.
pub struct Part {
    pub set: String,
    pub split: Option<Split>,
    pub data: Result<Dataset>,
}

/// What a reader can do beyond plain UTF-8.
#[derive(Clone, Copy)]
pub struct Abilities {
    pub decode: Decode,
    pub unzip: fn(&Input) -> Result<Vec<Input>>,
}

impl Abilities {
    pub const ALL: Self = Self { decode: any_encoding, unzip: Input::entries };
    /// For a program that must stay small, and can hand other files to one with all of them.
    pub const FEW: Self = Self { decode: utf8_only, unzip: |_| Err(needs_full_reader()) };
}

/// Reads every split that the files hold. One bad file does not keep the others from opening.
pub fn open(files: &[File], columns: &Columns) -> Vec<Part> {
    let inputs: Vec<Input> = files.iter().map(|file| Input::of_bytes(&file.name, &*file.bytes)).collect();
    open_with(&inputs, columns, Abilities::ALL)
}

pub fn open_with(files: &[Input], columns: &Columns, abilities: Abilities) -> Vec<Part> {
    let (mut parts, mut splits) = (Vec::new(), BTreeMap::<_, Vec<Source>>::new());
    for file in files {
        match sources(file, abilities) {
            Ok(sources) => sources.into_iter().for_each(|source| {
                splits.entry((source.name.set.to_lowercase(), source.name.split)).or_default().push(source);
            }),
            Err(error) => parts.push(Part {
                set: Name::parse(&file.name).set,
                split: None,
                data: Err(error.in_file(&file.name)),
            }),
        }
    }
    for ((_, split), sources) in splits {
        let rank = |name: &Name| {
            PREFERENCE.iter().position(|&known| known == name.extension).unwrap_or(PREFERENCE.len())
        };
        let key =
            |source: &Source| (source.name.dimension.is_some(), rank(&source.name), source.name.dimension);
        let sources = serilab_core::order::sorted(sources, |a, b| key(a).cmp(&key(b)));
        let best = &sources[0];
        let is_sibling =
            |source: &&Source| best.name.dimension.is_some() && source.name.extension == best.name.extension;
        let used = sources.iter().take_while(is_sibling).count().max(1);
        let mut data = if used > 1 { join(&sources[..used], columns) } else { best.read(columns) };
        if let (Ok(data), Some(other)) = (&mut data, sources[used..].iter().find(|source| !source.is_zipped))
        {
            data.notes.push(format!("Read this file and not {}, which has the same name.", other.input.name));
        }
        parts.push(Part { set: best.name.set.clone(), split, data });
    }
    parts
}

/// A loose file or an entry of a zip, not yet read.
struct Source {
    input: Input,
    name: Name,
    decode: Decode,
    is_zipped: bool,
}

fn sources(file: &Input, Abilities { decode, unzip }: Abilities) -> Result<Vec<Source>> {
    let source =
        |input: Input, is_zipped| Source { name: Name::parse(&input.name), input, decode, is_zipped };
    if !zipped::is_zip(&file.head(4)?) {
        return Ok(vec![source(file.clone(), false)]);
    }
    let mut entries: Vec<Source> = unzip(file)?.into_iter().map(|entry| source(entry, true)).collect();
    // The archives' zips also hold pictures, prose in Name.txt, and macOS's hidden twins.
    entries.retain(|Source { name, .. }| {
        PREFERENCE[..if name.split.is_some() { PREFERENCE.len() } else { 3 }]
            .contains(&name.extension.as_str())
    });
    if entries.iter().any(|entry| entry.name.split.is_some()) {
        entries.retain(|entry| entry.name.split.is_some());
    }
    if entries.is_empty() {
        let fix = "Use a zip with CSV, Excel, NumPy, .ts or ARFF files in it.";
        return Err(Error::new("this zip holds no time series files", fix));
    }
    Ok(entries)
}

impl Source {
    fn read(&self, columns: &Columns) -> Result<Dataset> {
        crate::read_with(&self.input, columns, self.decode)
    }
}

/// Joins files of one channel each, row by row.
fn join(sources: &[Source], columns: &Columns) -> Result<Dataset> {
    let same_rows = "The files of all dimensions must list the same cases in the same order.";
    for pair in sources.windows(2) {
        let expected = pair[0].name.dimension.map(|dimension| dimension + 1);
        if let Some(expected) = expected.filter(|_| pair[1].name.dimension != expected) {
            let problem = format!("dimension {expected} should come before this file");
            return Err(
                Error::new(problem, "Supply the file of every dimension, once.").in_file(&pair[1].input.name)
            );
        }
    }
    let files = sources.iter().map(|source| source.read(columns)).collect::<Result<Vec<_>>>()?;
    let first = &files[0];
    for file in &files[1..] {
        let problem = if file.len() != first.len() {
            format!("it has {}, but {} has {}", count(file.len(), "case"), first.name, first.len())
        } else if let Some(case) =
            (0..file.len()).find(|&case| file.labels().name(case) != first.labels().name(case))
        {
            format!("row {} after @data has another label than in {}", case + 1, first.name)
        } else {
            continue;
        };
        return Err(Error::new(problem, same_rows).in_file(&file.name));
    }
    let mut builder = Builder::default();
    for case in 0..first.len() {
        builder.reach = (case + 1) as f64 / first.len() as f64;
        // Each file has dropped its own final gaps, which are padding only if all channels share them.
        let steps = files.iter().map(|file| file.series().steps(case)).max().unwrap_or(0);
        for series in files.iter().map(Dataset::series) {
            for channel in 0..series.channels() {
                builder.values.extend(
                    series.channel(case, channel).iter().chain(std::iter::repeat(&f32::NAN)).take(steps),
                );
                builder.end_channel();
            }
        }
        builder.end_case(first.labels().name(case))?;
    }
    builder.notes.push(format!("Joined {}, one per dimension.", count(files.len(), "file")));
    builder.notes.extend(first.notes.iter().cloned());
    Ok(builder.finish(&first.name)?.with_groups(first.groups().cloned()))
}
