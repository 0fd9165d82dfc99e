//! Declared parameters, and settings checked against them.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::order::inserted;
use crate::text::{grouped, quoted};
use crate::{Error, Result};

const MOST_ITEMS: usize = 1_000;

/// One setting of a method. Help text, the page's form and validation all read this.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Param {
    pub key: &'static str,
    /// The form's caption, in the user's words.
    pub title: &'static str,
    pub help: &'static str,
    #[serde(flatten)]
    pub kind: ParamKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ParamKind {
    Integer {
        default: usize,
        min: usize,
        max: usize,
    },
    Number {
        default: f64,
        min: f64,
        max: f64,
    },
    Choice {
        default: &'static str,
        options: &'static [&'static str],
    },
    /// Distinct whole numbers, such as seeds.
    List {
        default: &'static [u32],
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Integer(usize),
    Number(f64),
    Choice(&'static str),
    List(Vec<u32>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Choice(value) => value.fmt(f),
            Self::List(values) => values.iter().map(u32::to_string).collect::<Vec<_>>().join(",").fmt(f),
        }
    }
}

impl Param {
    pub fn default_value(&self) -> Value {
        match self.kind {
            ParamKind::Integer { default, .. } => Value::Integer(default),
            ParamKind::Number { default, .. } => Value::Number(default),
            ParamKind::Choice { default, .. } => Value::Choice(default),
            ParamKind::List { default } => Value::List(default.to_vec()),
        }
    }

    /// The allowed values, in words.
    pub fn allowed(&self) -> String {
        match self.kind {
            ParamKind::Integer { min, max, .. } => format!("a whole number from {min} to {}", grouped(max)),
            ParamKind::Number { min, max, .. } => format!("a number from {min} to {max}"),
            ParamKind::Choice { options, .. } => options.join(" or "),
            ParamKind::List { .. } => "different whole numbers with commas between them".to_owned(),
        }
    }

    pub fn parse(&self, text: &str) -> Result<Value> {
        let text = text.trim();
        let value = match self.kind {
            ParamKind::Integer { min, max, .. } => {
                text.parse().ok().filter(|value| (min..=max).contains(value)).map(Value::Integer)
            }
            ParamKind::Number { min, max, .. } => {
                text.parse().ok().filter(|value| (min..=max).contains(value)).map(Value::Number)
            }
            ParamKind::Choice { options, .. } => options
                .iter()
                .find(|option| option.eq_ignore_ascii_case(text))
                .map(|&option| Value::Choice(option)),
            ParamKind::List { .. } => {
                let items = text.trim_matches(['[', ']']).split([',', ' ']).filter(|item| !item.is_empty());
                let values: Option<Vec<u32>> = items.map(|item| item.parse().ok()).collect();
                let is_sound = |values: &Vec<u32>| {
                    (1..=MOST_ITEMS).contains(&values.len())
                        && (1..values.len()).all(|index| !values[..index].contains(&values[index]))
                };
                values.filter(is_sound).map(Value::List)
            }
        };
        value.ok_or_else(|| {
            Error::new(
                format!("`{}` cannot be {}", self.key, quoted(text)),
                format!("Use {}.", self.allowed()),
            )
        })
    }
}

/// A checked value for every declared parameter.
///
/// The getters panic on a key or type that was not declared, which is a bug in the method.
#[derive(Debug, Clone, PartialEq)]
pub struct Params(BTreeMap<&'static str, Value>);

impl Params {
    /// Checks `settings`, and gives the remaining parameters their defaults.
    pub fn check(declared: &[Param], settings: &BTreeMap<String, String>) -> Result<Self> {
        let mut values: BTreeMap<_, _> =
            inserted(declared.iter().map(|param| (param.key, param.default_value())));
        for (key, text) in settings {
            let param =
                declared.iter().find(|param| param.key.eq_ignore_ascii_case(key)).ok_or_else(|| {
                    let keys = declared.iter().map(|param| param.key).collect::<Vec<_>>().join(", ");
                    Error::new(
                        format!("this method has no setting {}", quoted(key)),
                        format!("It takes {keys}."),
                    )
                })?;
            values.insert(param.key, param.parse(text)?);
        }
        Ok(Self(values))
    }

    /// Every value as text, which `check` reads back.
    pub fn settings(&self) -> BTreeMap<String, String> {
        inserted(self.0.iter().map(|(&key, value)| (key.to_owned(), value.to_string())))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn list(&self, key: &str) -> &[u32] {
        let Value::List(values) = &self.0[key] else { panic!("`{key}` is not a list") };
        values
    }

    pub fn integer(&self, key: &str) -> usize {
        let Value::Integer(value) = self.0[key] else { panic!("`{key}` is not an integer") };
        value
    }

    pub fn number(&self, key: &str) -> f64 {
        let Value::Number(value) = self.0[key] else { panic!("`{key}` is not a number") };
        value
    }

    pub fn choice(&self, key: &str) -> &'static str {
        let Value::Choice(value) = self.0[key] else { panic!("`{key}` is not a choice") };
        value
    }
}
