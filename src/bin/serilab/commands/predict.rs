//! `serilab predict`.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;

use serde_json::json;
use serilab::formats::Input;
use serilab::formats::input::unreadable;
use serilab::formats::text::first_tag;
use serilab::import::Live;
use serilab::{Dataset, Error, Job, Layout, Model, Result, Timeline, block_on, files};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report, merged};

const STANDARD_INPUT: &str = "standard input";

#[derive(clap::Args)]
pub struct Arguments {
    /// A model saved by `serilab fit` or by the page
    model: PathBuf,
    /// The cases or the recording to label; with `-` or without it, rows are read from standard input and each window
    /// is answered as it fills
    file: Option<PathBuf>,
    /// For a long recording, prints its stretches of one label instead of its windows
    #[arg(long)]
    segments: bool,
    /// How many windows on either side have a say in a window's label, for segments
    #[arg(long, value_name = "N", default_value_t = Timeline::DEFAULT_REACH as u16)]
    smooth: u16,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let (model, tables) = (files::model(&arguments.model)?, &arguments.tables);
    let data = match arguments.file.as_ref().filter(|file| file.as_os_str() != "-") {
        Some(file) => tables.held_out(file, model.card().choices(), common)?,
        None if arguments.file.is_none() && io::stdin().is_terminal() => {
            return Err(Error::new(
                "there is nothing to label",
                "Name a file, or pipe rows into this command.",
            ));
        }
        None => {
            let mut input = io::stdin().lock();
            let start = String::from_utf8_lossy(input.fill_buf().map_err(unreadable)?).into_owned();
            let is_wide = model.card().reading.as_ref().is_some_and(|reading| reading.layout == Layout::Wide);
            if !(common.json || arguments.segments || is_wide || first_tag(&start).is_some()) {
                return answer_live(&model, input, tables, common);
            }
            let mut bytes = Vec::new();
            input.read_to_end(&mut bytes).map_err(unreadable)?;
            tables.piped(Input::of_bytes(STANDARD_INPUT, bytes), model.card().choices(), common)?
        }
    };
    if arguments.segments && !data.is_windowed() {
        let fix = "Leave out --segments, or cut a table into windows (--window N).";
        return Err(Error::new("its cases are not windows of a recording", fix).in_file(&data.name));
    }
    let predictions = common.with_job(|job| block_on(model.predict(&data, job)))?;
    output::notes(&predictions.notes);
    let timeline = Timeline::new(&predictions, arguments.smooth.into());
    let segments = data.is_windowed().then(|| json!({ "segments": timeline.segments() }));
    Ok(Report {
        text: if arguments.segments { timeline.to_csv() } else { predictions.to_csv() },
        json: merged(&predictions, segments.unwrap_or_default()),
    })
}

fn answer_live(model: &Model, mut input: impl BufRead, tables: &Tables, common: &Common) -> Result<Report> {
    let mut live = Live::new(STANDARD_INPUT, tables.choices(model.card().choices(), common))?;
    let (job, mut waiting, mut answered) =
        (Job::new(0).with_device(common.device.unwrap_or_default()), Vec::new(), 0);
    let predict = |windows: Dataset| block_on(model.predict(&windows, &job));
    loop {
        let arrived = input.fill_buf().map_err(unreadable)?;
        let length = arrived.len();
        waiting.extend_from_slice(arrived);
        input.consume(length);
        let whole = if length == 0 {
            waiting.len()
        } else {
            waiting.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)
        };
        let lines: Vec<u8> = waiting.drain(..whole).collect();
        if let Some(predictions) = live.push(&lines, length == 0)?.map(predict).transpose()? {
            output::notes(&live.notes);
            let rows = if answered == 0 { predictions.to_csv() } else { predictions.to_more_csv(answered) };
            answered += predictions.labels.len();
            if !output::write(&output::printable(&rows))? {
                break;
            }
        }
        if length == 0 {
            break;
        }
    }
    if answered == 0 {
        return Err(Error::new("it ended before a window was full", "Send a longer recording.")
            .in_file(STANDARD_INPUT));
    }
    Ok(Report { text: String::new(), json: json!({}) })
}
