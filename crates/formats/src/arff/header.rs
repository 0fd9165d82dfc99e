//! The attributes of an ARFF file, and the role that each plays.

use std::collections::BTreeSet;

use serilab_core::text::{listed, quoted};
use serilab_core::{Error, ErrorKind, Result};

use super::tokens::{Token, Tokens};
use crate::builder::Builder;
use crate::lines::{Line, Lines};
use crate::{Columns, SUBJECT_NAMES, text};

const IDENTIFIER_NAMES: [&str; 3] = ["id", "index", "case"];

pub struct Attribute {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    line: usize,
}

pub enum Kind {
    Numeric,
    Nominal {
        first: String,
        values: BTreeSet<String>,
    },
    /// A string or a date.
    Text,
    Relational {
        steps: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// One step of a flat series, or all channels if the attribute is relational.
    Values,
    Label,
    Group,
    Ignored,
}

/// Consumes the lines up to and including `@data`.
pub fn read(lines: &mut Lines<'_>, columns: &Columns, builder: &mut Builder) -> Result<Vec<Attribute>> {
    let (mut attributes, mut nested, mut begun) = (Vec::<Attribute>::new(), false, false);
    let no_data_tag =
        || Error::new("the line @data is missing", "Put @data on its own line before the first case.");
    while let Some(Line { number, text: line, .. }) = lines.next_content()? {
        let Some((keyword, rest)) = text::tag(line) else {
            if begun {
                return Err(no_data_tag().at_line(number));
            }
            builder.skipped_title(number);
            continue;
        };
        begun = true;
        match keyword.as_str() {
            "data" if Tokens(rest).next() == Ok(None) => {
                assign_roles(&mut attributes, columns, &mut builder.notes)?;
                return Ok(attributes);
            }
            "relation" => {}
            "end" => nested = false,
            "attribute" => {
                let attribute = declaration(rest, number).map_err(|error| error.at_line(number))?;
                match (attributes.last_mut().map(|outer| &mut outer.kind), &attribute.kind) {
                    (Some(Kind::Relational { steps }), Kind::Numeric) if nested => *steps += 1,
                    _ if nested => {
                        let fix = "Declare each step as numeric, and close the list with @end.";
                        return Err(
                            Error::new("a relational attribute holds more than numbers", fix).at_line(number)
                        );
                    }
                    _ => {
                        nested = matches!(attribute.kind, Kind::Relational { .. });
                        attributes.push(attribute);
                    }
                }
            }
            _ => {
                let fix = "Use @relation, @attribute, @end and @data, each on its own line.";
                return Err(
                    Error::new(format!("{} is not an ARFF declaration", quoted(line)), fix).at_line(number)
                );
            }
        }
    }
    Err(no_data_tag())
}

fn declaration(text: &str, line: usize) -> Result<Attribute> {
    let malformed = || {
        Error::new(
            format!("{} is not a name and a type", quoted(text)),
            "The type is numeric, {a,b}, string, date or relational. Put a name with spaces in quotes.",
        )
    };
    let mut tokens = Tokens(text);
    let name = tokens.next()?.and_then(|token| token.text()).ok_or_else(malformed)?.into_owned();
    let kind = match tokens.next()? {
        Some(Token::Open) => {
            let mut values = Vec::new();
            while let Some(value) = tokens.next()?.ok_or_else(malformed)?.text() {
                values.push(value.into_owned());
            }
            Kind::Nominal {
                first: values.first().cloned().unwrap_or_default(),
                values: serilab_core::order::inserted(values),
            }
        }
        Some(Token::Word(word)) => match word.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Kind::Numeric,
            "string" | "date" => Kind::Text,
            "relational" => Kind::Relational { steps: 0 },
            _ => return Err(malformed()),
        },
        _ => return Err(malformed()),
    };
    let role =
        if matches!(kind, Kind::Numeric | Kind::Relational { .. }) { Role::Values } else { Role::Ignored };
    Ok(Attribute { name, kind, role, line })
}

fn assign_roles(attributes: &mut [Attribute], columns: &Columns, notes: &mut Vec<String>) -> Result<()> {
    let is_relational = |attribute: &Attribute| matches!(attribute.kind, Kind::Relational { .. });
    let is_one_of = |attribute: &Attribute, names: &[&str]| {
        !is_relational(attribute) && names.iter().any(|name| name.eq_ignore_ascii_case(&attribute.name))
    };
    let named = |names: &[&str]| attributes.iter().position(|attribute| is_one_of(attribute, names));
    let chosen = |name: &str| match named(&[name]) {
        None if !name.eq_ignore_ascii_case("none") => {
            let names = listed(attributes.iter().rev().map(|attribute| quoted(&attribute.name)));
            Err(Error::new(
                format!("no attribute is named {}", quoted(name)),
                format!("The file has {names}."),
            ))
        }
        found => Ok(found),
    };
    let label = match (&columns.label, attributes.last()) {
        (Some(name), _) => chosen(name)?,
        (None, Some(last)) if matches!(last.kind, Kind::Numeric) => return Err(unclear_label(attributes)),
        (None, last) => last.filter(|last| !is_relational(last)).map(|_| attributes.len() - 1),
    };
    let group_names = [&SUBJECT_NAMES[..], &["group"]].concat();
    let group = match &columns.group {
        Some(name) => chosen(name)?,
        None => named(&group_names),
    };

    let relational = attributes.iter().any(is_relational);
    for (index, attribute) in attributes.iter_mut().enumerate() {
        if Some(index) == label {
            attribute.role = Role::Label;
        } else if Some(index) == group {
            attribute.role = Role::Group;
            notes.push(format!(
                "Cases with the same {} are always held out together.",
                quoted(&attribute.name)
            ));
        } else if relational && !is_relational(attribute)
            || is_one_of(attribute, &IDENTIFIER_NAMES)
            || is_one_of(attribute, &group_names)
        {
            attribute.role = Role::Ignored;
        }
    }
    let ignored = attributes.iter().filter(|attribute| attribute.role == Role::Ignored);
    let ignored = listed(ignored.map(|attribute| quoted(&attribute.name)));
    if !ignored.is_empty() {
        notes.push(format!("Left out {ignored}: not part of a series."));
    }
    Ok(())
}

/// Offers the last nominal attribute if there is one, and else the last of all.
fn unclear_label(attributes: &[Attribute]) -> Error {
    let last = &attributes[attributes.len() - 1];
    let likely =
        attributes.iter().rfind(|attribute| matches!(attribute.kind, Kind::Nominal { .. })).unwrap_or(last);
    let problem = format!(
        "the last attribute, {}, is numeric, so it could be a class, a regression target or one more step",
        quoted(&last.name)
    );
    let fix = format!(
        "If {} holds the classes, pass its name to --label. If the file has no classes, pass --label none.",
        quoted(&likely.name)
    );
    Error {
        kind: ErrorKind::UnclearLabel(likely.name.as_str().into()),
        ..Error::new(problem, fix).at_line(last.line)
    }
}
