//! How networks learned.

use serilab_core::{Epoch, Fitness, History};
use serilab_plots::{Curve, Curves, Ink, Key, Panel};

type Part = (&'static str, Ink, fn(&Epoch) -> Option<Fitness>);
const PARTS: [Part; 2] = [
    ("Training cases", Ink::Accent, |epoch| Some(epoch.training)),
    ("Cases set aside", Ink::Contrast, |epoch| epoch.validation),
];

/// Loss and accuracy by epoch, with a line for each member.
pub fn learning(histories: &[History]) -> Curves {
    let first = histories.iter().find_map(|history| history.epochs.first());
    let parts = || PARTS.into_iter().filter(|(_, _, fitness)| first.and_then(fitness).is_some());
    let panel = |title: &str, value: fn(Fitness) -> f32| {
        let mut curves = Vec::new();
        for (member, history) in (1..).zip(histories) {
            for (name, ink, fitness) in parts() {
                let values = history.epochs.iter().filter_map(fitness).map(|fitness| value(fitness).into());
                let points = (1..).map(f64::from).zip(values).collect();
                let name =
                    if histories.len() > 1 { format!("{name}, network {member}") } else { name.to_owned() };
                curves.push(Curve { name, ink, points, band: Vec::new(), case: None });
            }
        }
        Panel { title: title.to_owned(), curves }
    };
    Curves {
        panels: vec![
            panel("Loss (lower is better)", |fitness| fitness.loss),
            panel("Accuracy (%)", |fitness| 100.0 * fitness.accuracy),
        ],
        keys: parts().map(|(name, ink, _)| Key::line(name, ink)).collect(),
        x_title: "Epoch",
        y_title: "",
    }
}
