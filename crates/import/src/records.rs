//! Streaming the rows of one file, past its titles, empty rows and comments.

use std::io::{Cursor, Read};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serilab_core::text::{count, key, quoted};
use serilab_core::{Error, Job, Result};
use serilab_formats::input::unreadable;
use serilab_formats::{Input, dialect, text};

use crate::cells;
use crate::sample::Sample;

const HEAD_BYTES: u64 = 1 << 16;
const HEAD_LINES: usize = 40;
const MOST_HEAD_BYTES: usize = 1 << 24;
const REPORT_BYTES: u64 = 1 << 20;
const PREVIEW_BYTES: u64 = 8 << 20;
const TOTALS: [&str; 6] = ["total", "totals", "sum", "mean", "average", "grand total"];

/// How much of the files is to be read, and how much has been.
pub struct Reach<'a> {
    job: &'a Job,
    total: u64,
    done: u64,
    /// Of each file, this share of the bytes.
    share: f64,
}

impl<'a> Reach<'a> {
    pub fn whole(job: &'a Job, total: u64) -> Self {
        Self { job, total, done: 0, share: 1.0 }
    }

    pub fn preview(job: &'a Job, total: u64) -> Self {
        Self { share: (PREVIEW_BYTES as f64 / total as f64).min(1.0), ..Self::whole(job, total) }
    }

    pub fn is_partial(&self) -> bool {
        self.share < 1.0
    }

    /// For a preview of many files, some of them whole instead of a little of each.
    pub fn thin(&self, files: usize) -> usize {
        (files as f64 * self.share).ceil().max(40.0) as usize
    }

    pub fn bytes_of(&self, file: &Input) -> u64 {
        if self.is_partial() {
            ((file.size as f64 * self.share) as u64).max(PREVIEW_BYTES / 40).min(file.size)
        } else {
            file.size
        }
    }

    fn report(&self, within: u64) -> Result<()> {
        self.job.meter().report(((self.done + within) as f64 / self.total.max(1) as f64).min(1.0));
        self.job.meter().check()
    }
}

/// The file as UTF-8, whatever it was saved as.
fn decoded<'a>(raw: &'a mut dyn Read) -> Result<impl Read + 'a> {
    let mut head = Vec::new();
    raw.take(HEAD_BYTES).read_to_end(&mut head).map_err(unreadable)?;
    let other = Some(text::encoding(&head)).filter(|&encoding| encoding != encoding_rs::UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    Ok(decoder
        .encoding(other)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(head).chain(raw)))
}

/// The sample, and the bytes that it took.
fn begin(stream: &mut dyn Read) -> Result<(Sample, Vec<u8>)> {
    let (mut head, is_end) = (Vec::new(), |byte: &u8| b"\n\r".contains(byte));
    while head.len() < MOST_HEAD_BYTES {
        let wanted = HEAD_BYTES.max(head.len() as u64);
        if (stream.take(wanted).read_to_end(&mut head).map_err(unreadable)? as u64) < wanted {
            return Ok((Sample::of(&head)?, head));
        }
        if head.iter().filter(|byte| is_end(byte)).count() >= HEAD_LINES {
            break;
        }
    }
    Ok((Sample::of(&head[..head.iter().rposition(is_end).unwrap_or(head.len())])?, head))
}

pub fn sample(file: &Input) -> Result<Sample> {
    file.read(|raw| Ok(begin(&mut decoded(raw)?)?.0))
}

/// Takes the rows of one file.
pub trait Sink {
    /// Comes before the rows, and says how many cells each needs.
    fn begin(&mut self, sample: &Sample, bytes: u64) -> Result<usize>;
    /// Leaves no trace if it fails.
    fn row(&mut self, row: &ByteRecord) -> Result<()>;
}

/// Returns what was skipped, as sentences for the user.
pub fn stream(file: &Input, sink: &mut impl Sink, reach: &mut Reach<'_>) -> Result<Vec<String>> {
    let mut place = None;
    let outcome = file.read(|raw| {
        let mut stream = decoded(raw)?;
        let (sample, head) = begin(&mut stream)?;
        let bytes = reach.bytes_of(file);
        let least = sink.begin(&sample, bytes)?;
        let mut reader = dialect::reader(sample.separator);
        let mut reader = reader.buffer_capacity(1 << 17).from_reader(head[sample.start..].chain(stream));
        let mut read = |record: &mut ByteRecord| loop {
            let start = reader.position().byte();
            if !reader.read_byte_record(record).map_err(|error| unreadable(error.into()))? {
                return Ok::<_, Error>(None);
            }
            if sample.separator == b' ' {
                *record = record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if record.iter().any(|cell| !cell.trim_ascii().is_empty()) {
                return Ok(Some(start));
            }
        };
        let (mut row, mut next, mut notes) =
            (ByteRecord::new(), ByteRecord::new(), Vec::from_iter(sample.note()));
        let (mut upcoming, mut milestone) = (read(&mut next)?, 0);
        while let Some(start) = upcoming.filter(|&start| start <= bytes || bytes == file.size) {
            if start >= milestone {
                milestone = start + REPORT_BYTES;
                reach.report(start)?;
            }
            std::mem::swap(&mut row, &mut next);
            upcoming = read(&mut next)?;
            if let Some(reason) =
                upcoming.is_none().then(|| unfinished(&row, least)).flatten().filter(|_| start > 0)
            {
                notes.push(format!("Skipped the last line, which {reason}."));
            } else if let Err(error) = fits(&row, least, &sample).and_then(|()| sink.row(&row))
                && !is_aside(&row, &sample)
            {
                place = Some(sample.start as u64 + start);
                return Err(error);
            }
        }
        Ok(notes)
    });
    reach.done += file.size;
    outcome.map_err(|error| Error { line: place.and_then(|place| line_at(file, place).ok()), ..error })
}

fn fits(row: &ByteRecord, least: usize, sample: &Sample) -> Result<()> {
    let width = sample.names.len();
    let spare = (width..row.len()).map(|index| cells::tidy(&row[index])).find(|cell| !cell.is_empty());
    let problem = match spare {
        Some(cell) => format!("the row has a cell too many, {}", quoted(&cell)),
        None if row.len() < least => {
            format!("the row has {}, and the table has {}", count(row.len(), "cell"), count(width, "column"))
        }
        None => return Ok(()),
    };
    Err(Error::new(
        problem,
        "Give every row the same cells, and put quotes around any cell that holds the separator.",
    ))
}

/// A comment, or the headings again where files were joined.
fn is_aside(row: &ByteRecord, sample: &Sample) -> bool {
    let is_heading = |(cell, name): &(&[u8], &String)| key(&cells::tidy(cell)) == key(name);
    let is_error = row[0].ends_with(b"!") || row[0].ends_with(b"?");
    [&b"#"[..], b"%", b"```"].iter().any(|start| row[0].starts_with(start))
        && !is_error
        && row.len() != sample.names.len()
        || 2 * row.iter().zip(&sample.names).filter(is_heading).count() > sample.names.len()
}

/// Why a last line is no data, if it is none.
fn unfinished(row: &ByteRecord, least: usize) -> Option<&'static str> {
    let first = row.iter().map(cells::tidy).find(|cell| !cell.is_empty())?.to_lowercase();
    match TOTALS.contains(&first.trim_end_matches(':')) {
        true => Some("holds totals"),
        false => (row.len() < least).then_some("is cut short"),
    }
}

/// The line of the first row from this byte on. It is counted only for an error, which keeps the hot loop free of it.
fn line_at(file: &Input, place: u64) -> Result<usize> {
    file.read(|raw| {
        let (mut line, mut last) = (1, 0);
        for (byte, index) in std::io::BufReader::new(decoded(raw)?).bytes().zip(0..) {
            match byte.map_err(unreadable)? {
                b'\n' if last == b'\r' => last = b'\n',
                end @ (b'\n' | b'\r') => (line, last) = (line + 1, end),
                _ if index >= place => break,
                other => last = other,
            }
        }
        Ok(line)
    })
}
