//! Channels written as `(time,value)` pairs. Values keep their written order; times are only checked.

use chrono::NaiveDateTime;
use serilab_core::text::{count, quoted};
use serilab_core::{Error, Result};

use crate::builder::Builder;
use crate::text;

#[derive(Default)]
pub struct Timestamps {
    uneven_cases: usize,
    unread_time: Option<String>,
}

impl Timestamps {
    pub fn read_channels(&mut self, mut text: &str, builder: &mut Builder) -> Result<()> {
        let (mut times, mut uneven) = (Vec::new(), false);
        loop {
            let malformed = || {
                Error::new(
                    format!("{} is not a (time,value) pair", quoted(text)),
                    "Write pairs like (0,1.5),(1,2.5).",
                )
            };
            let (pair, rest) =
                text.strip_prefix('(').and_then(|text| text.split_once(')')).ok_or_else(malformed)?;
            let (time, value) = pair.rsplit_once(',').ok_or_else(malformed)?;
            builder.values.push(text::number(value)?);
            match seconds(time.trim()) {
                Some(time) => times.push(time),
                None => _ = self.unread_time.get_or_insert_with(|| quoted(time)),
            }
            let rest = rest.trim_start();
            if !rest.starts_with(',') {
                builder.end_channel();
                uneven |= !is_even(&times);
                times.clear();
            }
            if rest.is_empty() {
                self.uneven_cases += usize::from(uneven);
                return Ok(());
            }
            text = rest.strip_prefix([',', ':']).ok_or_else(malformed)?.trim_start();
        }
    }

    pub fn note(&self) -> Option<String> {
        let doubt = match &self.unread_time {
            Some(time) => format!("Times such as {time} could not be checked for even spacing"),
            None if self.uneven_cases > 0 => {
                format!("Times are unevenly spaced in {}", count(self.uneven_cases, "case"))
            }
            None => return None,
        };
        Some(format!("{doubt}. Values are used in the order written, as equal steps."))
    }
}

fn seconds(time: &str) -> Option<f64> {
    let date = || time.replacen(' ', "T", 1).parse::<NaiveDateTime>().ok();
    time.parse().ok().or_else(|| date().map(|date| date.and_utc().timestamp_micros() as f64 / 1e6))
}

fn is_even(times: &[f64]) -> bool {
    let mut gaps = times.windows(2).map(|pair| pair[1] - pair[0]);
    gaps.next().is_none_or(|first| first > 0.0 && gaps.all(|gap| (gap - first).abs() <= 0.01 * first))
}
