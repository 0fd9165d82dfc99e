//! Several files at once: zips are unpacked, per-dimension files joined, and copies passed over.

use std::collections::BTreeMap;

use serilab_core::text::count;
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::zipped::{self, Entry};
use crate::{Columns, Decode, Name, Split};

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

/// Reads every split that the files hold. One bad file does not keep the others from opening.
pub fn open(files: &[File], columns: &Columns) -> Vec<Part> {
    open_with(files, columns, crate::any_encoding)
}

pub fn open_with(files: &[File], columns: &Columns, decode: Decode) -> Vec<Part> {
    let (mut parts, mut splits) = (Vec::new(), BTreeMap::<_, Vec<Source<'_>>>::new());
    for file in files {
        match sources(file, decode) {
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
        let key = |source: &Source<'_>| {
            (source.name.dimension.is_some(), rank(&source.name), source.name.dimension)
        };
        let sources = serilab_core::order::sorted(sources, |a, b| key(a).cmp(&key(b)));
        let best = &sources[0];
        let is_sibling = |source: &&Source<'_>| {
            best.name.dimension.is_some() && source.name.extension == best.name.extension
        };
        let used = sources.iter().take_while(is_sibling).count().max(1);
        let mut data = if used > 1 { join(&sources[..used], columns) } else { best.read(columns) };
        if let (Ok(data), Some(other)) =
            (&mut data, sources[used..].iter().find(|source| source.entry.is_none()))
        {
            data.notes.push(format!("Read this file and not {}, which has the same name.", other.title));
        }
        parts.push(Part { set: best.name.set.clone(), split, data });
    }
    parts
}

/// A loose file or an entry of a zip, not yet read.
struct Source<'a> {
    title: String,
    name: Name,
    bytes: &'a [u8],
    decode: Decode,
    entry: Option<Entry<&'a [u8]>>,
}

fn sources(file: &File, decode: Decode) -> Result<Vec<Source<'_>>> {
    let source = |title: String, path: &str, entry| Source {
        title,
        name: Name::parse(path),
        bytes: &file.bytes,
        decode,
        entry,
    };
    if !zipped::is_zip(&file.bytes) {
        return Ok(vec![source(file.name.clone(), &file.name, None)]);
    }
    let mut entries = Vec::new();
    for entry in zipped::entries(&file.bytes[..])? {
        let path = entry.path.clone();
        let name = Name::parse(&path);
        // The archives' zips also hold pictures, prose in Name.txt, and macOS's hidden twins.
        let is_data = PREFERENCE[..if name.split.is_some() { PREFERENCE.len() } else { 3 }]
            .contains(&name.extension.as_str());
        if is_data {
            entries.push(source(format!("{}/{path}", file.name), &path, Some(entry)));
        }
    }
    if entries.iter().any(|entry| entry.name.split.is_some()) {
        entries.retain(|entry| entry.name.split.is_some());
    }
    if entries.is_empty() {
        let fix = "Use a zip with CSV, Excel, NumPy, .ts or ARFF files in it.";
        return Err(Error::new("this zip holds no time series files", fix));
    }
    Ok(entries)
}

impl Source<'_> {
    fn read(&self, columns: &Columns) -> Result<Dataset> {
        let unpacked =
            self.entry.as_ref().map(Entry::unpack).transpose().map_err(|error| error.in_file(&self.title))?;
        crate::read_with(&self.title, unpacked.as_deref().unwrap_or(self.bytes), columns, self.decode)
    }
}

/// Joins files of one channel each, row by row.
fn join(sources: &[Source<'_>], columns: &Columns) -> Result<Dataset> {
    let same_rows = "The files of all dimensions must list the same cases in the same order.";
    for pair in sources.windows(2) {
        let expected = pair[0].name.dimension.map(|dimension| dimension + 1);
        if let Some(expected) = expected.filter(|_| pair[1].name.dimension != expected) {
            let problem = format!("dimension {expected} should come before this file");
            return Err(
                Error::new(problem, "Supply the file of every dimension, once.").in_file(&pair[1].title)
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
