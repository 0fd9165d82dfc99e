//! Replies as figures, so that the page and the program's reports show the same pictures.

use serilab_plots::{Columns, Curve, Curves, Heatmap, Ink, Key, Panel};

use crate::{Overview, Scores};

/// Colours follow `classes`, so that a class looks the same in every figure.
pub fn cases(overview: &Overview, classes: &[String]) -> Curves {
    let ink = |label: &Option<String>| {
        classes.iter().position(|class| Some(class) == label.as_ref()).map_or(Ink::Muted, Ink::Class)
    };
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

pub fn confusion(scores: &Scores) -> Heatmap {
    let classes: Vec<String> = scores.per_class.iter().map(|class| class.class.clone()).collect();
    let values: Vec<f64> = scores.confusion.iter().flatten().map(|&cases| cases as f64).collect();
    Heatmap {
        rows: classes.clone(),
        columns: Columns::Named(classes),
        top: values.iter().copied().fold(1.0, f64::max),
        values,
        row_title: "True class",
        column_title: "Predicted class",
        value_title: "Cases",
    }
}

fn class_keys(classes: &[String]) -> Vec<Key> {
    classes.iter().enumerate().map(|(class, name)| Key::line(name, Ink::Class(class))).collect()
}
