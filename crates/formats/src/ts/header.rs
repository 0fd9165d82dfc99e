//! The tags of a .ts file, and where its rows contradict them.

use serilab_core::text::{count, listed, quoted, span};
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::lines::{Line, Lines};
use crate::text;

#[derive(Default)]
pub struct Header {
    pub labelled: Option<bool>,
    /// Each label between single spaces, which also finds labels that contain a space.
    label_list: Option<String>,
    univariate: Option<bool>,
    missing: Option<bool>,
    equal_length: Option<bool>,
    length: Option<usize>,
}

impl Header {
    /// Consumes the lines up to and including `@data`.
    pub fn read(lines: &mut Lines<'_>, builder: &mut Builder) -> Result<Self> {
        let mut header = Self::default();
        let no_data_tag =
            || Error::new("the line @data is missing", "Put @data on its own line before the first case.");
        while let Some(Line { number, text: line, .. }) = lines.next_content()? {
            match text::tag(line) {
                Some((tag, "")) if tag == "data" => return Ok(header),
                Some((tag, value)) => {
                    header.set(&tag, value, builder).map_err(|error| error.at_line(number))?
                }
                None if line.starts_with('(')
                    || text::number(line.split([',', ':']).next().unwrap_or(line)).is_ok() =>
                {
                    return Err(no_data_tag().at_line(number));
                }
                None => builder.skipped_title(number),
            }
        }
        Err(no_data_tag())
    }

    fn set(&mut self, tag: &str, value: &str, builder: &mut Builder) -> Result<()> {
        let mut words = value.split_whitespace();
        let first = words.next().unwrap_or("");
        let wrong = |kind| {
            Error::new(format!("@{tag} cannot be {}", quoted(first)), format!("Write {kind} after it."))
        };
        let boolean = || first.to_ascii_lowercase().parse::<bool>().map_err(|_| wrong("true or false"));
        match tag {
            "univariate" => self.univariate = Some(boolean()?),
            "missing" => self.missing = Some(boolean()?),
            "equallength" => self.equal_length = Some(boolean()?),
            "serieslength" => self.length = first.parse().ok().filter(|&length| length > 0),
            "dimension" | "dimensions" => {
                let channels = first.parse().ok().filter(|&channels| channels > 0);
                builder.expect_channels(channels.ok_or_else(|| wrong("the number of channels"))?);
            }
            "classlabel" | "class_label" => {
                self.labelled = Some(boolean()?);
                self.label_list =
                    Some(format!(" {} ", words.collect::<Vec<_>>().join(" "))).filter(|list| list.len() > 2);
            }
            "targetlabel" if boolean()? => {
                return Err(Error::new(
                    "this is a regression file: each case has a numeric target and no class",
                    "Serilab classifies. If the targets are classes, replace this line by @classLabel true.",
                ));
            }
            "targetlabel" => self.labelled = self.labelled.or(Some(false)),
            "data" => return Err(Error::new("text follows @data", "Start the first case on the next line.")),
            _ => {}
        }
        Ok(())
    }

    pub fn contradictions(&self, data: &Dataset) -> Vec<String> {
        let series = data.series();
        let (shortest, longest) = series.length_range();
        let lengths = || format!("the cases have {} steps", span(shortest, longest));
        let mut found = Vec::new();
        if self.univariate == Some(true) && series.channels() > 1 {
            found.push(("one channel".to_owned(), format!("the cases have {}", series.channels())));
        }
        if self.missing == Some(false) && series.missing() > 0 {
            found.push(("no missing values".to_owned(), format!("the cases lack {}", series.missing())));
        }
        if self.equal_length == Some(true) && shortest != longest {
            found.push(("equal lengths".to_owned(), lengths()));
        } else if let Some(length) = self.length.filter(|&length| length != longest) {
            found.push((count(length, "step"), lengths()));
        }
        if let Some(list) = &self.label_list {
            let strangers =
                data.labels().names().iter().take(1_000).filter(|name| !list.contains(&format!(" {name} ")));
            let strangers = listed(strangers.map(|name| quoted(name)));
            if !strangers.is_empty() {
                found.push(("other labels".to_owned(), format!("the cases also use {strangers}")));
            }
        }
        let note = |(claim, truth)| format!("The header promises {claim}, but {truth}. Followed the cases.");
        found.into_iter().map(note).collect()
    }
}
