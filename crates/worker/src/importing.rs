//! What only the full reader does: tables, arrays and text that is not UTF-8.

use serilab_core::{Job, Layout, Role, wire};
use serilab_engine::{ShowCases, Summary};
use serilab_formats::any_encoding;
use serilab_import::{Attempt, Preview};
use web_sys::Blob;

use crate::opening::{Reply, open, opened};
use crate::{Content, Files, Previewed, files};

const DRAWN_CHANNELS: usize = 6;

pub fn read_everything(order: Files, blobs: &[Blob], job: &Job) -> Reply {
    match order {
        Files::Open { names, columns } => {
            open(names, blobs, &columns, any_encoding, |names| Ok(Content::Tables(names)))
        }
        Files::Import { names, choices } => {
            opened(serilab_import::open(&files::inputs(names, blobs), &choices, job)?, Vec::new())
        }
        Files::Preview { names, choices } => {
            let preview = serilab_import::preview(&files::inputs(names, blobs), &choices, job)?;
            let Preview { name, sheets, is_partial, attempt: Attempt { layout, mut columns, data } } =
                preview;
            if layout == Some(Layout::Wide) {
                columns.sort_by_key(|column| column.1 == Role::Channel);
            }
            let cases = ShowCases { case: None, channels: (0..DRAWN_CHANNELS).collect() };
            let outcome = data.map(|data| (Summary::of(&data), cases.of(&data)));
            Ok((wire::encode(&Previewed { name, sheets, is_partial, layout, columns, outcome }), Vec::new()))
        }
        Files::Example(_) | Files::Export(_) => Err(crate::unknown("that order")),
    }
}
