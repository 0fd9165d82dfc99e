//! Splitting a line of ARFF as Weka does: commas, tabs and spaces are alike, and quotes protect.

use std::borrow::Cow;

use serilab_core::{Error, Result};

use crate::text;

#[derive(Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// What stood between quotes, with its escapes still in place.
    Quoted(&'a str),
    Open,
    Close,
}

impl<'a> Token<'a> {
    /// The text that the token stands for, unless it is a brace.
    pub fn text(&self) -> Option<Cow<'a, str>> {
        match *self {
            Self::Word(word) => Some(word.into()),
            Self::Quoted(raw) => Some(unescaped(raw)),
            Self::Open | Self::Close => None,
        }
    }
}

pub struct Tokens<'a>(pub &'a str);

impl<'a> Tokens<'a> {
    pub fn next(&mut self) -> Result<Option<Token<'a>>> {
        let rest = self.0.trim_start_matches([',', ' ', '\t']);
        let (token, length) = match rest.as_bytes().first() {
            None | Some(b'%') => return Ok(None),
            Some(b'{') => (Token::Open, 1),
            Some(b'}') => (Token::Close, 1),
            Some(&quote @ (b'\'' | b'"')) => {
                let end = closing(rest.as_bytes(), quote).ok_or_else(|| {
                    Error::new(
                        "a quotation is never closed",
                        "Close it, or write a quote inside text as \\'.",
                    )
                })?;
                (Token::Quoted(&rest[1..end]), end + 1)
            }
            Some(_) => {
                let end = rest.find([',', ' ', '\t', '{', '}', '%']).unwrap_or(rest.len());
                (Token::Word(&rest[..end]), end)
            }
        };
        self.0 = &rest[length..];
        Ok(Some(token))
    }

    /// Appends numbers until the line ends or `most` were read.
    pub fn numbers(&mut self, most: usize, values: &mut Vec<f32>) -> Result<()> {
        let end = values.len().saturating_add(most);
        while values.len() < end {
            let start = self.0.trim_start_matches([',', ' ', '\t']);
            self.0 = text::leading_numbers(start, b',', end, values);
            if values.len() < end {
                let Some(word) = self.next()?.map(|token| token.text().unwrap_or("{".into())) else { break };
                values.push(text::number(&word)?);
            }
        }
        Ok(())
    }
}

fn closing(bytes: &[u8], quote: u8) -> Option<usize> {
    let mut from = 1;
    loop {
        let found = from + memchr::memchr2(quote, b'\\', bytes.get(from..)?)?;
        if bytes[found] == quote {
            return Some(found);
        }
        from = found + 2;
    }
}

fn unescaped(raw: &str) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw.into();
    }
    let mut letters = raw.chars();
    let next = || match letters.next()? {
        '\\' => letters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}

/// The text as one token, quoted only where it must be.
pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-+.".contains(c)) {
        return text.into();
    }
    let escapes = [("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    format!("'{}'", escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))).into()
}
