//! Dates and times of day as seconds.

use chrono::{Datelike, NaiveDate};
use serilab_core::text::quoted;
use serilab_core::{Error, Result};

const DAY: f64 = 86_400.0;

/// A date's day number if its day comes first, and if its month does.
type Days = [Option<i32>; 2];

struct Stamp<'a> {
    date: &'a str,
    seconds: f64,
    /// After how long a clock without a date starts again.
    period: f64,
}

impl<'a> Stamp<'a> {
    fn of(cell: &'a str) -> Option<Self> {
        let Some(colon) = cell.bytes().position(|byte| byte == b':') else {
            return Some(Self { date: cell, seconds: 0.0, period: DAY });
        };
        let (date, clock) = cell.split_at(cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let end =
            clock.bytes().position(|byte| !matches!(byte, b'0'..=b':' | b'.' | b',')).unwrap_or(clock.len());
        let (clock, suffix) = clock.split_at(end);
        let (mut parts, mut count) = ([0.0; 4], 0);
        for part in clock.as_bytes().split(|&byte| byte == b':' || byte == b',') {
            *parts.get_mut(count)? = match count {
                // After a comma or a third colon come the decimals of the seconds.
                3 => fast_float2::parse::<f64, _>(part).ok()? / 10f64.powi(part.len() as i32),
                _ => fast_float2::parse(part).ok()?,
            };
            count += 1;
        }
        if count == 2 && clock.contains('.') {
            return Some(Self { date, seconds: 60.0 * parts[0] + parts[1], period: 3_600.0 })
                .filter(|_| date.is_empty());
        }
        let hours = match suffix.trim().as_bytes() {
            b"" | b"Z" | b"UTC" | b"GMT" => parts[0],
            [b'a' | b'A', b'm' | b'M'] => parts[0] % 12.0,
            [b'p' | b'P', b'm' | b'M'] => parts[0] % 12.0 + 12.0,
            [sign @ (b'+' | b'-'), tens, ones, rest @ ..] => {
                let minutes = rest.strip_prefix(b":").unwrap_or(rest);
                let number = |digits: &[u8]| {
                    if digits.is_empty() { Some(0.0) } else { fast_float2::parse::<f64, _>(digits).ok() }
                };
                let offset = number(&[*tens, *ones])? + number(minutes)? / 60.0;
                parts[0] + if *sign == b'+' { -offset } else { offset }
            }
            _ => return None,
        };
        Some(Self { date, seconds: 3_600.0 * hours + 60.0 * parts[1] + parts[2] + parts[3], period: DAY })
    }
}

fn days(date: &str) -> Days {
    let date = date.trim_end_matches([' ', 'T', ',', '_']);
    let parse = |formats: &[&str]| {
        formats
            .iter()
            .find_map(|format| NaiveDate::parse_from_str(date, format).ok())
            .map(|date| date.num_days_from_ce())
    };
    if date.bytes().take(4).all(|byte| byte.is_ascii_digit()) {
        return [parse(&["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"]); 2];
    }
    let clear = parse(&["%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"]);
    [["%d/%m/%Y", "%d-%m-%Y"], ["%m/%d/%Y", "%m-%d-%Y"]].map(|formats| clear.or_else(|| parse(&formats)))
}

pub fn is_time(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
        && Stamp::of(cell).is_some_and(|stamp| stamp.date.is_empty() || days(stamp.date) != [None; 2])
}

/// Reads one file's times. Dates are added at the end, when all of them have had their say on day and month.
#[derive(Default)]
pub struct Clock {
    date: String,
    /// The rows at which the date changes.
    changes: Vec<(usize, Days, String)>,
    last: f64,
    wrapped: f64,
}

impl Clock {
    pub fn read(&mut self, cell: &str, row: usize) -> Result<f64> {
        let refusal = || {
            Error::new(format!("{} is not a time", quoted(cell)), "Write times like 2031-05-06 07:08:09.5.")
        };
        let stamp = Stamp::of(cell).ok_or_else(refusal)?;
        if stamp.date != self.date {
            let days = Some(days(stamp.date)).filter(|days| *days != [None; 2]).ok_or_else(refusal)?;
            stamp.date.clone_into(&mut self.date);
            self.changes.push((row, days, self.date.clone()));
        }
        if stamp.date.is_empty() && self.last - stamp.seconds > 0.9 * stamp.period {
            self.wrapped += stamp.period;
        }
        self.last = stamp.seconds;
        Ok(stamp.seconds + self.wrapped)
    }

    /// Adds the dates to `times`. The order of day and month matters only where a row `continues` the one before.
    pub fn finish(
        self,
        times: &mut [f64],
        day_first: Option<bool>,
        continues: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let misfit = |order: usize| self.changes.iter().find(|change| change.1[order].is_none());
        let doubt = self.changes.windows(2).find(|pair| {
            let step =
                |order: usize| pair[1].1[order].zip(pair[0].1[order]).map(|(later, earlier)| later - earlier);
            continues(pair[1].0) && step(0) != step(1)
        });
        let refusal = |date: &str, problem| {
            let fix = "Choose the order of day and month (--dates day-first or month-first), or write dates like 2031-05-06.";
            Err(Error::new(format!("the date {} {problem}", quoted(date.trim())), fix))
        };
        let order = match (day_first, doubt) {
            (Some(day_first), _) => usize::from(!day_first),
            (None, Some(pair)) if misfit(0).or(misfit(1)).is_none() => {
                return refusal(&pair[1].2, "could have its day or its month first");
            }
            _ => usize::from(misfit(0).is_some()),
        };
        if let Some((_, _, date)) = misfit(order) {
            return refusal(date, "has its day and month in another order");
        }
        let ends = self.changes.iter().skip(1).map(|change| change.0).chain([times.len()]);
        for ((start, days, _), end) in self.changes.iter().zip(ends) {
            // Counted from 1970, which keeps microseconds.
            let midnight = f64::from(days[order].unwrap_or(0) - 719_163) * DAY;
            times[*start..end].iter_mut().for_each(|time| *time += midnight);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str], day_first: Option<bool>) -> Result<Vec<f64>> {
        let mut clock = Clock::default();
        let mut times =
            cells.iter().zip(0..).map(|(cell, row)| clock.read(cell, row)).collect::<Result<Vec<_>>>()?;
        clock.finish(&mut times, day_first, |_| true).map(|()| times)
    }

    #[test]
    fn every_spelling_gives_the_unix_time() {
        for cell in [
            "2024-01-31 13:05:09.25",
            "2024-01-31T14:35:09.250+01:30",
            "2024/01/31 1:05:09.25 PM",
            "31.01.2024 13:05:09,25",
            "31/01/2024 13:05:09:250",
            "1/31/2024 13:05:09.25Z",
            "31 Jan 2024 13:05:09.25",
            "January 31, 2024 13:05:09.25",
        ] {
            assert_eq!(read(&[cell], None).unwrap(), [1_706_706_309.25], "{cell}");
        }
    }

    #[test]
    fn midnight_is_passed_and_a_doubtful_date_is_asked_about() {
        assert_eq!(read(&["23:59:59", "00:00:01"], None).unwrap(), [86_399.0, 86_401.0]);
        assert_eq!(read(&["59:59.5", "00:00.0"], None).unwrap(), [3_599.5, 3_600.0]);
        let doubtful = ["01/02/2024", "02/02/2024"];
        assert!(read(&doubtful, None).unwrap_err().fix.contains("--dates"));
        assert!(matches!(read(&doubtful, Some(false)).unwrap()[..], [a, b] if b - a == 31.0 * DAY));
    }
}
