//! How networks learned, and what their ensembles gain.

use serilab_core::{Epoch, Fitness, History};
use serilab_plots::{Columns, Curve, Curves, Heatmap, Ink, Key, Panel};

use crate::Members;

type Part = (&'static str, Ink, fn(&Epoch) -> Option<Fitness>);
const PARTS: [Part; 2] = [
    ("Training cases", Ink::Accent, |epoch| Some(epoch.training)),
    ("Cases set aside", Ink::Contrast, |epoch| epoch.validation),
];

fn counted(name: String, ink: Ink, values: &mut dyn Iterator<Item = f64>) -> Curve {
    Curve { name, ink, points: (1..).map(f64::from).zip(values).collect(), band: Vec::new(), case: None }
}

/// Loss, any penalty, and then accuracy by epoch, with a line for each member.
pub fn learning(histories: &[History]) -> Curves {
    let firsts = || histories.iter().filter_map(|history| history.epochs.first());
    let parts: Vec<Part> =
        PARTS.into_iter().filter(|(_, _, fitness)| firsts().next().and_then(fitness).is_some()).collect();
    let in_turn = firsts().any(|epoch| epoch.penalty.is_some());
    // Where members learn in turn, all but the latest recede.
    let receding =
        histories.iter().rposition(|history| !history.epochs.is_empty()).filter(|_| in_turn).unwrap_or(0);
    let panel = |title: &str, parts: &[Part], value: fn(&Epoch, Fitness) -> Option<f32>| {
        let mut curves = Vec::new();
        for (member, history) in histories.iter().enumerate() {
            for &(name, ink, fitness) in parts {
                let mut values =
                    history.epochs.iter().filter_map(|epoch| value(epoch, fitness(epoch)?)).map(f64::from);
                let name = if histories.len() > 1 {
                    format!("{name}, network {}", member + 1)
                } else {
                    name.to_owned()
                };
                curves.push(counted(name, if member < receding { Ink::Muted } else { ink }, &mut values));
            }
        }
        Panel { title: title.to_owned(), curves }
    };
    let mut panels = vec![panel("Loss (lower is better)", &parts, |_, fitness| Some(fitness.loss))];
    panels.extend(
        in_turn
            .then(|| panel("Likeness to earlier networks (penalty)", &PARTS[..1], |epoch, _| epoch.penalty)),
    );
    panels.push(panel("Accuracy (%)", &parts, |_, fitness| Some(100.0 * fitness.accuracy)));
    let keys = parts
        .iter()
        .map(|&(name, ink, _)| Key::line(name, ink))
        .chain((receding > 0).then(|| Key::line("Earlier networks", Ink::Muted)));
    Curves { panels, keys: keys.collect(), x_title: "Epoch", y_title: "" }
}

/// Accuracy against the number of members, for one named ensemble and perhaps another to set against it.
pub fn growth(ensembles: &[(String, &Members)]) -> Curves {
    let inked = || ensembles.iter().zip([Ink::Accent, Ink::Contrast]);
    let curves = inked().map(|((name, members), ink)| {
        counted(name.clone(), ink, &mut members.together.iter().map(|accuracy| 100.0 * accuracy))
    });
    Curves {
        panels: vec![Panel { title: "Accuracy (%)".to_owned(), curves: curves.collect() }],
        keys: inked().map(|((name, _), ink)| Key::line(name, ink)).collect(),
        x_title: "Size",
        y_title: "",
    }
}

/// Between different members only.
pub fn similarity(members: &Members) -> Heatmap {
    let size = members.similarity.len();
    let names: Vec<String> = (1..=size).map(|number| number.to_string()).collect();
    let cell = |cell: usize| {
        if cell.is_multiple_of(size + 1) { f64::NAN } else { members.similarity[cell / size][cell % size] }
    };
    Heatmap {
        rows: names.clone(),
        columns: Columns::Named(names),
        values: (0..size * size).map(cell).collect(),
        // Fixed, so that maps of different runs can be compared by eye.
        top: 1.0,
        row_title: "Network",
        column_title: "Network",
        value_title: "Mean cosine",
    }
}
