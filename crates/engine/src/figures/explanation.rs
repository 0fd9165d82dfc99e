//! The pictures that explain a model and its answers.

use std::sync::Arc;

use serilab_analysis::map::Map;
use serilab_core::text::{count, listed, percent, quoted, shortened};
use serilab_plots::{
    Axes, Columns, Curve, Curves, Dot, Heatmap, Ink, Key, Panel, Scatter, Shade, Shaded, Shape, Span,
};

use super::{class_keys, ink};
use crate::explain::{CaseMap, ChannelCurve, Exhibit, Importance, Reasons, ShownChannel};
use crate::{Evaluation, Timeline};

fn line(name: String, ink: Ink, points: Vec<(f64, f64)>) -> Curve {
    Curve { name, ink, points, band: Vec::new(), case: None }
}

/// Dilated filters leave a comb of single values, so each shade also takes in its neighbours.
fn blurred(parts: &[f32]) -> Vec<f32> {
    let reach = parts.len() / 40;
    let near = |at: usize| &parts[at.saturating_sub(reach)..parts.len().min(at + reach + 1)];
    (0..parts.len()).map(|at| near(at).iter().sum::<f32>() / near(at).len() as f32).collect()
}

pub fn reasons(reasons: &Reasons) -> Exhibit {
    let Reasons { case, classes, class, rival, shown, nearest, .. } = reasons;
    let (name, other) = (quoted(&classes[*class]), quoted(&classes[*rival]));
    let mut keys = vec![Key::line(&format!("Case {case}"), Ink::Text)];
    keys.extend(nearest.iter().map(|&(case, class)| {
        Key::line(
            &format!("Most alike {}: training case {case}", shortened(&classes[class], 20)),
            Ink::Class(class),
        )
    }));
    let panel = |channel: &ShownChannel| {
        let points =
            |trace: &crate::Trace| trace.0.iter().map(|&(step, value)| (step.into(), value.into())).collect();
        let curves = channel
            .traces
            .iter()
            .zip(&keys)
            .rev()
            .map(|(trace, key)| line(key.name.clone(), key.ink, points(trace)));
        Panel {
            title: format!(
                "{} · {} of the evidence",
                channel.name,
                percent(reasons.channel_importance[channel.channel])
            ),
            curves: curves.collect(),
        }
    };
    let parts: Vec<Vec<f32>> = shown.iter().map(|channel| blurred(&channel.attribution)).collect();
    let (top, steps) =
        (parts.iter().flatten().fold(f32::MIN_POSITIVE, |top, part| top.max(part.abs())), shown[0].steps);
    let shades = parts.iter().map(|parts| {
        let edge = |at: usize| at as f64 * steps as f64 / parts.len() as f64 - 0.5;
        let shade = |(at, &part): (usize, &f32)| Shade {
            steps: Span(edge(at), edge(at + 1)),
            ink: Ink::Class(if part > 0.0 { *class } else { *rival }),
            strength: (part.abs() / top).into(),
        };
        parts.iter().enumerate().map(shade).collect()
    });
    let (panels, shades) = (shown.iter().map(panel).collect(), shades.collect());
    keys.extend(
        [(format!("For {name}"), class), ("Against it".to_owned(), rival)].map(|(name, &class)| Key {
            name,
            ink: Ink::Class(class),
            shape: Shape::Block,
        }),
    );
    let given = reasons
        .given
        .as_ref()
        .filter(|given| **given != classes[*class])
        .map(|given| format!(" Its file says {}.", quoted(given)));
    let warning = if reasons.unfamiliar {
        " It is unlike the training cases, so do not rely on the answer."
    } else {
        ""
    };
    Exhibit {
        title: format!("Case {case} is taken for {name}"),
        caption: format!(
            "The model is {} sure, and its next guess is {other}.{}{warning} {}",
            percent(reasons.probability),
            given.unwrap_or_default(),
            reasons.means.about()
        ),
        figure: Arc::new(Shaded {
            curves: Curves { panels, keys, x_title: "Step", y_title: "Value" },
            shades,
        }),
    }
}

/// Over all cases, or over those that were given one of the classes.
pub fn importance(importance: &Importance, class: Option<usize>) -> Exhibit {
    let own = class.and_then(|class| importance.by_class.get(class));
    let (summed, steps) = (own.map_or(&importance.overall, |own| &own.1), importance.steps);
    let name = |channel: usize| {
        format!("{} ({:.0}%)", importance.channels[channel], 100.0 * summed.channel_importance[channel])
    };
    let top = summed.shown.iter().flat_map(|row| &row.1).fold(f32::MIN_POSITIVE, |top, &part| top.max(part));
    let at_step = |parts: &[f32], step: usize| {
        f64::from(parts[(step as u64 * parts.len() as u64 / steps as u64) as usize].max(0.0) / top)
    };
    let peak = summed.peak();
    Exhibit {
        title: own.map_or("What the model looks at".to_owned(), |own| {
            format!("What speaks for {}", quoted(&own.0))
        }),
        caption: format!(
            "Over {}, {} counts most, and the moments around step {peak}.",
            count(summed.cases, "case"),
            name(summed.shown[0].0)
        ),
        figure: Arc::new(Heatmap {
            rows: summed.shown.iter().map(|row| name(row.0)).collect(),
            columns: Columns::Steps(steps),
            values: summed
                .shown
                .iter()
                .flat_map(|row| (0..steps).map(|step| at_step(&row.1, step)))
                .collect(),
            top: 1.0,
            row_title: "",
            column_title: "Step",
            value_title: "Evidence, relative to the most",
        }),
    }
}

/// A click on a dot picks its place in `cases`.
pub fn flat_map(title: &str, caption: &str, (cases, map): (&CaseMap, &Map), classes: &[String]) -> Exhibit {
    let dot = |((case, label), &[x, y]): (&(usize, Option<String>), &[f64; 2])| {
        let name = format!("Case {case}: {}", shortened(label.as_deref().unwrap_or("no label"), 40));
        Dot { at: (x, y), ink: ink(label, classes), hollow: false, ringed: false, name }
    };
    let dots = cases.iter().zip(&map.points).map(dot).collect();
    let titles =
        [format!("Shows {} of the variation", percent(map.shares[0] + map.shares[1])), String::new()];
    let figure = Scatter {
        dots,
        classes: classes.to_vec(),
        hollow_title: "",
        ringed_title: "",
        titles,
        axes: Axes::Map,
    };
    Exhibit { title: title.to_owned(), caption: caption.to_owned(), figure: Arc::new(figure) }
}

pub fn maps(maps: &crate::explain::Maps, classes: &[String]) -> [Exhibit; 2] {
    [
        flat_map(
            "The cases as recorded",
            "Cases with like values lie close together (MDS).",
            (&maps.cases, &maps.raw),
            classes,
        ),
        flat_map(
            "The cases as the model sees them",
            "The same, by the model’s own features.",
            (&maps.cases, &maps.learned),
            classes,
        ),
    ]
}

pub fn reliability(evaluation: &Evaluation) -> Exhibit {
    let ranges = evaluation.reliability(10);
    let dot = |&(cases, sure, right): &(usize, f64, f64)| Dot {
        at: (100.0 * sure, 100.0 * right),
        ink: Ink::Accent,
        hollow: cases < 10,
        ringed: false,
        name: format!("{}, {} sure and {} right", count(cases, "case"), percent(sure), percent(right)),
    };
    let titles = ["How sure the model was (%)", "How often it was right (%)"].map(str::to_owned);
    let (dots, hollow_title) = (ranges.iter().map(dot).collect(), "Fewer than 10 cases");
    Exhibit {
        title: "Whether its probabilities can be trusted".to_owned(),
        caption: format!(
            "Points below the line are too sure (reliability diagram). The mean gap is {}.",
            percent(evaluation.calibration_error())
        ),
        figure: Arc::new(Scatter {
            dots,
            classes: Vec::new(),
            hollow_title,
            ringed_title: "",
            titles,
            axes: Axes::Diagonal,
        }),
    }
}

pub fn fewer_channels(curve: &ChannelCurve) -> Exhibit {
    let (kept, others) = curve.order.split_at(curve.enough());
    let caption = match others {
        [] => "Every channel that is taken away costs accuracy.".to_owned(),
        _ => format!(
            "With only {}, accuracy stays within {:.0} points. That would spare {}.",
            listed(kept.to_vec()),
            100.0 * ChannelCurve::TOLERANCE,
            listed(others.to_vec())
        ),
    };
    let points = curve.points.iter().map(|point| (point.0 as f64, 100.0 * point.1)).collect();
    let band = curve.points.iter().map(|point| (100.0 * point.2.0, 100.0 * point.2.1)).collect();
    let panel = Panel {
        title: "With its 95% interval".to_owned(),
        curves: vec![Curve { band, ..line("Accuracy".to_owned(), Ink::Accent, points) }],
    };
    let figure =
        Curves { panels: vec![panel], keys: Vec::new(), x_title: "Channels", y_title: "Accuracy (%)" };
    Exhibit { title: "Which channels can go".to_owned(), caption, figure: Arc::new(figure) }
}

/// One recording's smoothed probabilities over its segments. A click on a line picks its window.
pub fn timeline(timeline: &Timeline<'_>, recording: &str, in_seconds: bool) -> Shaded {
    let (classes, places) = (&timeline.predictions.classes, &timeline.predictions.places);
    let own = || timeline.stretches.iter().filter(|stretch| places[stretch.start].recording == recording);
    let curve = |(class, name): (usize, &String)| {
        let point = |window: usize| (timeline.middle(window), 100.0 * timeline.smoothed[window][class]);
        let edges = |stretch: &std::ops::Range<usize>| {
            [(places[stretch.start].start, f64::NAN), (places[stretch.end - 1].end, f64::NAN)]
        };
        let points = own().flat_map(|stretch| {
            [edges(stretch)[0]].into_iter().chain(stretch.clone().map(point)).chain([edges(stretch)[1]])
        });
        line(name.clone(), Ink::Class(class), points.collect())
    };
    let segments = timeline.segments().into_iter().filter(|segment| segment.recording == recording);
    let shades = segments.map(|segment| Shade {
        steps: Span(segment.start, segment.end),
        ink: if segment.unfamiliar > 0.5 { Ink::Muted } else { ink(&Some(segment.label), classes) },
        strength: 0.45,
    });
    let panel =
        Panel { title: recording.to_owned(), curves: classes.iter().enumerate().map(curve).collect() };
    let mut keys = class_keys(classes);
    keys.push(Key { name: "Mostly unfamiliar".to_owned(), ink: Ink::Muted, shape: Shape::Block });
    let x_title = if in_seconds { "Second" } else { "Time" };
    Shaded {
        shades: vec![shades.collect()],
        curves: Curves { panels: vec![panel], keys, x_title, y_title: "Probability (%)" },
    }
}
