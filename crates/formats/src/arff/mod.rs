//! Weka's ARFF format: flat, relational and sparse.

mod header;
mod tokens;
mod write;

use serilab_core::text::{count, quoted};
use serilab_core::{Dataset, Error, Labels, Result};

pub use write::write;

use crate::builder::Builder;
use crate::lines::{Line, Lines};
use crate::{Columns, text};
use header::{Attribute, Kind, Role};
use tokens::{Token, Tokens};

pub fn read(name: &str, mut lines: Lines<'_>, columns: &Columns) -> Result<Dataset> {
    let mut builder = Builder::default();
    let attributes = header::read(&mut lines, columns, &mut builder)?;
    let mut reader = Reader { attributes: &attributes, builder, label: None, group: None, weighted: false };
    let mut groups = Vec::new();
    while let Some(Line { number, text, reach }) = lines.next()? {
        // Only `%` starts a comment among the rows: a label in the first column may begin with `#`.
        if text.trim().starts_with('%') {
            continue;
        }
        reader.builder.reach = reach;
        reader.row(text.trim()).map_err(|error| error.at_line(number))?;
        groups.push(reader.group.take());
    }
    if reader.weighted {
        reader.builder.notes.push("Ignored the row weights: every case counts once.".to_owned());
    }
    let groups = groups.iter().any(Option::is_some).then(|| Labels::new(groups));
    Ok(reader.builder.finish(name)?.with_groups(groups))
}

struct Reader<'a> {
    attributes: &'a [Attribute],
    builder: Builder,
    label: Option<String>,
    group: Option<String>,
    weighted: bool,
}

impl Reader<'_> {
    fn row(&mut self, line: &str) -> Result<()> {
        let mut tokens = Tokens(line.strip_prefix('{').unwrap_or(line));
        if line.starts_with('{') { self.sparse(&mut tokens) } else { self.dense(&mut tokens) }?;
        let mut rest = tokens.next()?;
        if rest == Some(Token::Open)
            && matches!((tokens.next()?, tokens.next()?), (Some(Token::Word(_)), Some(Token::Close)))
        {
            self.weighted = true;
            rest = tokens.next()?;
        }
        if rest.is_some() {
            return Err(self.wrong_count("more"));
        }
        if !self.attributes.iter().any(|attribute| matches!(attribute.kind, Kind::Relational { .. })) {
            self.builder.end_channel();
        }
        self.builder.end_case(self.label.take().as_deref())
    }

    fn dense(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let is_step =
            |attribute: &Attribute| attribute.role == Role::Values && matches!(attribute.kind, Kind::Numeric);
        for run in self.attributes.chunk_by(|a, b| is_step(a) && is_step(b)) {
            if is_step(&run[0]) {
                let before = self.builder.values.len();
                tokens.numbers(run.len(), &mut self.builder.values).map_err(|error| {
                    // A short row shows up as its label standing where a number should be.
                    if tokens.next() == Ok(None) && self.builder.values.len() > before {
                        self.wrong_count("fewer")
                    } else {
                        error
                    }
                })?;
                if self.builder.values.len() < before + run.len() {
                    return Err(self.wrong_count("fewer"));
                }
            } else {
                let token = tokens.next()?.ok_or_else(|| self.wrong_count("fewer"))?;
                self.cell(&run[0], token)?;
            }
        }
        Ok(())
    }

    fn sparse(&mut self, tokens: &mut Tokens<'_>) -> Result<()> {
        let attributes = self.attributes;
        let malformed = || {
            let fix = format!(
                "Write {{index value, …}} with rising indices from 0 to {}.",
                attributes.len().saturating_sub(1)
            );
            Error::new("this sparse row is malformed", fix)
        };
        let mut next = 0;
        loop {
            let index = match tokens.next()? {
                Some(Token::Close) => attributes.len(),
                Some(Token::Word(word)) => word
                    .parse()
                    .ok()
                    .filter(|index| (next..attributes.len()).contains(index))
                    .ok_or_else(malformed)?,
                _ => return Err(malformed()),
            };
            for omitted in &attributes[next..index] {
                match &omitted.kind {
                    Kind::Numeric => self.cell(omitted, Token::Word("0"))?,
                    Kind::Nominal { first, .. } => self.tag(omitted.role, first),
                    Kind::Text | Kind::Relational { .. } => {}
                }
            }
            let Some(attribute) = attributes.get(index) else { return Ok(()) };
            self.cell(attribute, tokens.next()?.ok_or_else(malformed)?)?;
            next = index + 1;
        }
    }

    fn cell(&mut self, attribute: &Attribute, token: Token<'_>) -> Result<()> {
        if let Kind::Relational { steps } = attribute.kind {
            return self.channels(&token, steps);
        }
        let text = token.text().ok_or_else(|| self.wrong_count("fewer"))?;
        match &attribute.kind {
            Kind::Numeric if attribute.role == Role::Values => self.builder.values.push(text::number(&text)?),
            _ if token == Token::Word("?") => {}
            Kind::Numeric => self.tag(attribute.role, &text::whole_number_label(&text)),
            Kind::Nominal { values, .. } if !values.contains(&*text) => {
                return Err(Error::new(
                    format!(
                        "{} is not among the declared values of {}",
                        quoted(&text),
                        quoted(&attribute.name)
                    ),
                    "Correct it or add it to the list in braces, and check that the row has one value per \
                     attribute.",
                ));
            }
            _ => self.tag(attribute.role, &text),
        }
        Ok(())
    }

    fn tag(&mut self, role: Role, text: &str) {
        match role {
            Role::Label => self.label = Some(text.to_owned()),
            Role::Group => self.group = Some(text.to_owned()),
            Role::Values | Role::Ignored => {}
        }
    }

    /// In the archives' layout, each line of the quoted value is a channel.
    fn channels(&mut self, token: &Token<'_>, steps: usize) -> Result<()> {
        let Token::Quoted(raw) = token else {
            return Err(Error::new(
                "the series is not in quotes",
                "Write the channels like '1,2,3\\n4,5,6'.",
            ));
        };
        let raw = raw.trim_end();
        for (channel, text) in raw.strip_suffix("\\n").unwrap_or(raw).split("\\n").enumerate() {
            let before = self.builder.values.len();
            Tokens(text).numbers(usize::MAX, &mut self.builder.values)?;
            let found = self.builder.values.len() - before;
            if found != steps {
                return Err(Error::new(
                    format!(
                        "channel {channel} has {}, but the header declares {steps}",
                        count(found, "value")
                    ),
                    "Declare one inner attribute per step, and pad short cases with ?.",
                ));
            }
            self.builder.end_channel();
        }
        Ok(())
    }

    fn wrong_count(&self, comparison: &str) -> Error {
        Error::new(
            format!(
                "this row has {comparison} values than the {} in the header",
                count(self.attributes.len(), "attribute")
            ),
            "Give it one value per attribute, with ? for a missing one and a point as the decimal mark.",
        )
    }
}
