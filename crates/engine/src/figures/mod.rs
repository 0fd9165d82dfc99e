//! Replies as figures, so that the page and the program's reports show the same pictures.

mod diagnosis;
mod explanation;
mod learning;

pub use diagnosis::*;
pub use explanation::*;
pub use learning::*;
use serilab_plots::{Columns, Curve, Curves, Heatmap, Ink, Key, Panel};

use crate::Overview;

/// Colours follow `classes`, so that a class looks the same in every figure.
pub fn cases(overview: &Overview, classes: &[String]) -> Curves {
    let ink = |label| ink(label, classes);
    let panel = |(channel, title): (usize, &String)| {
        let curves = overview.cases.iter().map(|case| Curve {
            name: format!("Case {}: {}", case.case, case.label.as_deref().unwrap_or("no label")),
            ink: ink(&case.label),
            points: case.traces[channel].0.iter().map(|&(step, value)| (step.into(), value.into())).collect(),
            band: Vec::new(),
            case: Some(case.case),
        });
        Panel { title: title.clone(), curves: curves.collect() }
    };
    let mut keys = class_keys(classes);
    keys.retain(|key| overview.cases.iter().any(|case| ink(&case.label) == key.ink));
    Curves {
        panels: overview.channels.iter().enumerate().map(panel).collect(),
        keys,
        x_title: "Step",
        y_title: "Value",
    }
}

/// `counts[true class][predicted class]`.
pub fn confusion(classes: &[String], counts: &[Vec<usize>]) -> Heatmap {
    by_class(
        classes,
        counts.iter().flatten().map(|&cases| cases as f64).collect(),
        ["True class", "Predicted class", "Cases"],
    )
}

fn by_class(
    classes: &[String],
    values: Vec<f64>,
    [row_title, column_title, value_title]: [&'static str; 3],
) -> Heatmap {
    let top = values.iter().copied().filter(|&value| value > 0.0).reduce(f64::max).unwrap_or(1.0);
    Heatmap {
        rows: classes.to_vec(),
        columns: Columns::Named(classes.to_vec()),
        values,
        top,
        row_title,
        column_title,
        value_title,
    }
}

fn class_keys(classes: &[String]) -> Vec<Key> {
    classes.iter().enumerate().map(|(class, name)| Key::line(name, Ink::Class(class))).collect()
}

fn ink(label: &Option<String>, classes: &[String]) -> Ink {
    classes.iter().position(|class| Some(class) == label.as_ref()).map_or(Ink::Muted, Ink::Class)
}
