//! The pictures of a diagnosis.

use std::collections::BTreeSet;

use serilab_analysis::elbow::Rule;
use serilab_analysis::probes::Aspect;
use serilab_analysis::prototypes::{Prototype, Spread};
use serilab_analysis::ranked;
use serilab_core::text::{number, percent, shortened};
use serilab_plots::{
    Axes, Columns, Curve, Curves, Dot, Heatmap, Ink, Key, Linked, Panel, Ranked, Ranking, Scatter,
};

use super::class_keys;
use crate::{Alignment, Diagnosis, Measure, Portraits, RelevanceMap, Surveyed};

/// How many channels or classes one picture shows.
pub const MAP_CHANNELS: usize = 24;
pub const PROTOTYPE_CHANNELS: usize = 6;
pub const SHIFT_CLASSES: usize = 9;
/// With more classes than colours, overlaid bands cannot be read, and only this many start out shown.
const OVERLAID_CLASSES: (usize, usize) = (8, 6);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Distance {
    ChannelsApart,
    Euclidean,
    Dtw,
}

/// The classes that the prototypes leave out until they are switched on.
pub fn crowded_out(classes: usize) -> BTreeSet<usize> {
    serilab_core::order::inserted((OVERLAID_CLASSES.1..classes).filter(|_| classes > OVERLAID_CLASSES.0))
}

pub fn relevance(survey: &Surveyed, map: &RelevanceMap) -> Heatmap {
    let (top, value_title) = match map.measure {
        Measure::FTest => (survey.top_score, "Evidence (−log₁₀ p, F-test)"),
        // The most that a value can tell is the entropy of the classes.
        Measure::Information => ((survey.classes.len() as f64).ln(), "Mutual information (nats)"),
    };
    Heatmap {
        rows: map.channels.iter().map(|&channel| survey.channels[channel].name.clone()).collect(),
        columns: Columns::Steps(survey.steps),
        values: map.scores.clone(),
        top,
        row_title: "",
        column_title: "Step",
        value_title,
    }
}

fn banded(name: &str, ink: Ink, steps: &[f64], spreads: &[Spread]) -> Curve {
    Curve {
        name: name.to_owned(),
        ink,
        points: steps.iter().zip(spreads).map(|(&step, spread)| (step, spread.centre)).collect(),
        band: spreads.iter().map(|spread| (spread.low, spread.high)).collect(),
        case: None,
    }
}

fn value_title(prototype: Prototype) -> &'static str {
    match prototype {
        Prototype::Mean => "Mean ± deviation",
        Prototype::Median => "Median and quartiles",
        Prototype::Mad => "Clipped mean and quartiles",
    }
}

pub fn prototypes(survey: &Surveyed, portraits: &Portraits) -> Curves {
    let panels = portraits.channels.iter().map(|portrait| {
        let curve = |(class, spreads): (usize, &Vec<Spread>)| {
            banded(&survey.classes[class], Ink::Class(class), &portraits.steps, spreads)
        };
        Panel {
            title: survey.channels[portrait.channel].name.clone(),
            curves: portrait.train.iter().enumerate().map(curve).collect(),
        }
    });
    Curves {
        panels: panels.collect(),
        keys: class_keys(&survey.classes),
        x_title: "Step",
        y_title: value_title(portraits.prototype),
    }
}

/// These classes on the first of the portrayed channels.
pub fn shift(diagnosis: &Diagnosis, portraits: &Portraits, classes: &[usize]) -> Curves {
    let (survey, portrait) = (&diagnosis.survey, &portraits.channels[0]);
    let panels = classes.iter().map(|&class| {
        let curve = |name, ink, split: &[Vec<Spread>]| banded(name, ink, &portraits.steps, &split[class]);
        Panel {
            title: format!("{} · {}", survey.classes[class], survey.channels[portrait.channel].name),
            curves: vec![
                curve("Training", Ink::plain(class), &portrait.train),
                curve("Test", Ink::Contrast, &portrait.test),
            ],
        }
    });
    let keys =
        vec![Key::line("Training (in the class’s colour)", Ink::Accent), Key::line("Test", Ink::Contrast)];
    Curves { panels: panels.collect(), keys, x_title: "Step", y_title: value_title(portraits.prototype) }
}

pub fn ranking(survey: &Surveyed) -> Ranking {
    let (elbow, order) = (&survey.elbow, ranked(&survey.elbow.distances));
    let item = |&channel: &usize| Ranked {
        name: survey.channels[channel].name.clone(),
        value: elbow.distances[channel],
        kept: elbow.kept.binary_search(&channel).is_ok(),
    };
    Ranking {
        items: order.iter().map(item).collect(),
        knee: order.iter().position(|&channel| channel == elbow.knee).unwrap_or(0),
        kept_title: if elbow.rule == Rule::Sum {
            "Kept: above the elbow"
        } else {
            "Kept for some pair of classes"
        },
        x_title: "Channels by rank",
        y_title: "Summed distance",
    }
}

pub fn case_map(diagnosis: &Diagnosis, aspect: Aspect) -> Scatter {
    let (maps, classes) = (&diagnosis.maps, &diagnosis.survey.classes);
    let (map, by) = if aspect == Aspect::Character {
        (&maps.by_character, "traits")
    } else {
        (&maps.by_values, "values")
    };
    let dots = maps.cases.iter().zip(&map.points).map(|(case, &[x, y])| {
        let outlier = diagnosis.outliers.iter().find(|outlier| !case.is_test && outlier.case == case.case);
        let remark = outlier
            .map(|outlier| format!("\n{} times as far from its class as usual", number(outlier.ratio)));
        let (split, class) =
            (if case.is_test { "Test" } else { "Training" }, shortened(&classes[case.class], 40));
        let name = format!("{split} case {}: {class}{}", case.case, remark.unwrap_or_default());
        Dot { at: (x, y), ink: Ink::Class(case.class), hollow: case.is_test, ringed: outlier.is_some(), name }
    });
    Scatter {
        dots: dots.collect(),
        classes: classes.clone(),
        hollow_title: "Test case",
        ringed_title: "Odd case",
        axes: Axes::Map,
        titles: [0, 1].map(|axis| {
            format!("Axis {} ({} of the variation in {by})", axis + 1, percent(map.shares[axis]))
        }),
    }
}

pub fn distances(diagnosis: &Diagnosis, distance: Distance) -> Heatmap {
    let (matrix, value_title) = match distance {
        Distance::ChannelsApart => (&diagnosis.pooled.channels_apart, "Euclidean, channels apart"),
        Distance::Euclidean => (&diagnosis.pooled.euclidean, "Euclidean, channels pooled"),
        Distance::Dtw => (&diagnosis.pooled.dtw, "DTW, channels pooled"),
    };
    super::by_class(&diagnosis.survey.classes, matrix.concat(), ["", "", value_title])
}

pub fn alignment(survey: &Surveyed, alignment: &Alignment) -> Linked {
    let curve = |side: usize| {
        let class = alignment.classes[side];
        let points = alignment.steps.iter().copied().zip(alignment.curves[side].iter().copied()).collect();
        Curve {
            name: survey.classes[class].clone(),
            ink: Ink::plain(class),
            points,
            band: Vec::new(),
            case: None,
        }
    };
    Linked {
        curves: [0, 1].map(curve),
        links: alignment.path.clone(),
        x_title: "Step",
        y_title: "Mean scaled value",
    }
}
