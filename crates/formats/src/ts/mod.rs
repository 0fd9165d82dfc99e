//! The .ts format of aeon and sktime.

mod header;
mod timestamps;

use std::fmt::Write;

use serilab_core::text::{count, quoted};
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::lines::{Line, Lines};
use crate::text;
use header::Header;
use timestamps::Timestamps;

pub fn read(name: &str, mut lines: Lines<'_>) -> Result<Dataset> {
    let mut builder = Builder::default();
    let header = Header::read(&mut lines, &mut builder)?;
    let (mut timestamps, mut labelled) = (Timestamps::default(), header.labelled);
    while let Some(Line { number, text: line, reach }) = lines.next_content()? {
        builder.reach = reach;
        // Without a tag, a last field of one value is a label.
        let labelled = *labelled.get_or_insert_with(|| {
            line.rsplit_once(':').is_some_and(|(_, last)| !last.is_empty() && !last.contains(','))
        });
        read_case(line, labelled, &mut builder, &mut timestamps).map_err(|error| error.at_line(number))?;
    }
    builder.notes.extend(timestamps.note());
    let mut data = builder.finish(name)?;
    data.notes.extend(header.contradictions(&data));
    Ok(data)
}

fn read_case(line: &str, labelled: bool, builder: &mut Builder, timestamps: &mut Timestamps) -> Result<()> {
    let (channels, label) = if labelled {
        // In a timestamped line without a label, the last field ends a pair.
        let ends_pair = |field: &str| line.starts_with('(') && field.contains(',') && field.ends_with(')');
        let split = line.rsplit_once(':').filter(|(_, last)| is_label(last) && !ends_pair(last));
        let (channels, label) = split.ok_or_else(|| {
            Error::new("this case has no label", "End the line with a colon and the label, as in 1,2,3:walk.")
        })?;
        (channels, Some(label.trim()))
    } else {
        (line.strip_suffix(':').unwrap_or(line), None)
    };
    if channels.starts_with('(') {
        timestamps.read_channels(channels, builder)?;
    } else {
        let mut start = 0;
        for end in memchr::memchr_iter(b':', channels.as_bytes()).chain([channels.len()]) {
            text::numbers(&channels[start..end], &mut builder.values)?;
            builder.end_channel();
            start = end + 1;
        }
    }
    builder.end_case(label)
}

/// A list of numbers in the label's place means that the label was left out.
fn is_label(field: &str) -> bool {
    let is_values = field.contains(',') && text::numbers(field, &mut Vec::new()).is_ok();
    !field.is_empty() && !is_values
}

pub fn write(title: &str, data: &Dataset) -> Result<String> {
    let (series, labels) = (data.series(), data.labels());
    let refuse = |problem: String| {
        Err(Error::new(problem, "Write an .arff file, which can hold it.").in_file(&data.name))
    };
    let unlabelled = data.len() - labels.labelled().len();
    if (1..data.len()).contains(&unlabelled) {
        return refuse(format!(
            "a .ts file cannot mix labelled cases with {} without a label",
            count(unlabelled, "case")
        ));
    }
    let is_writable =
        |label: &str| label.trim() == label && !label.contains([':', '\n', '\r']) && is_label(label);
    if let Some(label) = labels.names().iter().find(|label| !is_writable(label)) {
        return refuse(format!("a .ts file cannot hold the label {}", quoted(label)));
    }

    let (shortest, longest) = series.length_range();
    let title: String = title.chars().map(|c| if c.is_whitespace() { '_' } else { c }).collect();
    let mut tags = vec![
        ("problemName", title),
        ("timeStamps", false.to_string()),
        ("missing", (series.missing() > 0).to_string()),
        ("univariate", (series.channels() == 1).to_string()),
    ];
    tags.extend((series.channels() > 1).then(|| ("dimensions", series.channels().to_string())));
    tags.push(("equalLength", (shortest == longest).to_string()));
    tags.extend((shortest == longest).then(|| ("seriesLength", longest.to_string())));
    tags.push((
        "classLabel",
        if unlabelled > 0 { "false".to_owned() } else { format!("true {}", labels.names().join(" ")) },
    ));

    let mut out = String::new();
    tags.iter().for_each(|(tag, value)| writeln!(out, "@{tag} {value}").expect("a string takes any text"));
    out.push_str("@data\n");
    for case in 0..data.len() {
        for channel in 0..series.channels() {
            out.push_str(if channel > 0 { ":" } else { "" });
            text::write_numbers(&mut out, series.channel(case, channel), series.steps(case));
        }
        out.extend(labels.name(case).into_iter().flat_map(|label| [":", label]));
        out.push('\n');
    }
    Ok(out)
}
