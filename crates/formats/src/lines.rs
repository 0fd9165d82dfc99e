//! The lines of a UTF-8 stream, of which only a piece is held at a time.

use std::io::Read;
use std::ops::Range;

use serilab_core::Result;

use crate::input::unreadable;
use crate::text::{self, needs_full_reader};

const PIECE_BYTES: u64 = 1 << 18;
/// The first piece tells the format, so it grows until it has this many lines or bytes.
const HEAD: (usize, usize) = (text::PREAMBLE_LINES, 1 << 24);

pub struct Lines<'a> {
    source: &'a mut dyn Read,
    /// Whole lines, and where the next one starts.
    piece: String,
    next: usize,
    /// What was read beyond the piece.
    rest: Vec<u8>,
    /// The bytes before the piece, and in the whole stream.
    passed: u64,
    size: u64,
    number: usize,
}

/// A line without its end.
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    /// The share of the stream that has been read with it.
    pub reach: f64,
}

impl<'a> Lines<'a> {
    pub fn new(source: &'a mut dyn Read, size: u64) -> Result<Self> {
        let mut lines =
            Self { source, piece: String::new(), next: 0, rest: Vec::new(), passed: 0, size, number: 0 };
        lines.refill(HEAD)?;
        lines.next = lines.piece.len() - lines.piece.trim_start_matches('\u{feff}').len();
        Ok(lines)
    }

    /// The first lines, as long as none has been taken.
    pub fn head(&self) -> &str {
        &self.piece[self.next..]
    }

    /// The next line that is not blank.
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.find(|_| true)
    }

    /// The next line that is neither blank nor a comment, trimmed.
    pub fn next_content(&mut self) -> Result<Option<Line<'_>>> {
        Ok(self.find(text::is_content)?.map(|line| Line { text: line.text.trim(), ..line }))
    }

    fn find(&mut self, is_wanted: fn(&str) -> bool) -> Result<Option<Line<'_>>> {
        while let Some(span) = self.advance()? {
            if Some(self.piece[span.clone()].trim())
                .is_some_and(|line| !text::is_blank(line) && is_wanted(line))
            {
                let reach = ((self.passed + self.next as u64) as f64 / self.size as f64).min(1.0);
                return Ok(Some(Line { number: self.number, text: &self.piece[span], reach }));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<Option<Range<usize>>> {
        if self.next == self.piece.len() {
            self.refill((1, 0))?;
        }
        let start = self.next;
        let Some((line, after)) = text::split_line(&self.piece[start..]) else { return Ok(None) };
        (self.next, self.number) = (self.piece.len() - after.len(), self.number + 1);
        Ok(Some(start..start + line.len()))
    }

    fn refill(&mut self, (enough_lines, enough_bytes): (usize, usize)) -> Result<()> {
        self.passed += self.piece.len() as u64;
        let mut bytes = std::mem::take(&mut self.piece).into_bytes();
        bytes.clear();
        bytes.append(&mut self.rest);
        let (mut found, mut end) = (0, 0);
        while found < enough_lines && (found == 0 || end < enough_bytes) {
            // A last CR may be half of a line's end, so the last byte waits for the next turn.
            let from = bytes.len().saturating_sub(1);
            if self.source.take(PIECE_BYTES).read_to_end(&mut bytes).map_err(unreadable)? == 0 {
                end = bytes.len();
                break;
            }
            for place in memchr::memchr2_iter(b'\n', b'\r', &bytes[from..bytes.len() - 1]) {
                if bytes[from + place..][..2] != *b"\r\n" {
                    (found, end) = (found + 1, from + place + 1);
                }
            }
        }
        self.rest.extend(bytes.drain(end..));
        (self.piece, self.next) = (String::from_utf8(bytes).map_err(|_| needs_full_reader())?, 0);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_a_piece_ends() {
        for (end, shift) in
            ["\n", "\r\n", "\r"].into_iter().flat_map(|end| (0..6).map(move |shift| (end, shift)))
        {
            let mut expected = vec!["x".repeat(shift + 1)];
            expected.extend(std::iter::repeat_n("é7".to_owned(), 120_000));
            expected.extend(["8".repeat(600_000), "last".to_owned()]);
            let text = expected.join(end);
            let mut bytes = text.as_bytes();
            let mut lines = Lines::new(&mut bytes, text.len() as u64).unwrap();
            for (number, expected) in (1..).zip(&expected) {
                let line = lines.next().unwrap().unwrap();
                assert_eq!((line.number, line.text), (number, expected.as_str()));
            }
            assert!(lines.next().unwrap().is_none());
        }
    }
}
