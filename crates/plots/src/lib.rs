//! Figures. Each lays itself out once, as a [`Scene`] in CSS pixels, which plotters then paints on
//! a canvas or writes as SVG.

mod axes;
mod critical;
mod curves;
mod heatmap;
mod linked;
mod paint;
mod ranking;
mod scatter;
mod scene;
mod shaded;
mod theme;

use std::collections::BTreeSet;

pub use axes::{Frame, Span};
pub use critical::CriticalDifference;
pub use curves::{Curve, Curves, Panel};
pub use heatmap::{Columns, Heatmap};
pub use linked::Linked;
pub use paint::{paint, svg};
pub use ranking::{Ranked, Ranking};
pub use scatter::{Axes, Dot, Scatter};
pub use scene::{Key, Point, Scene, Shape};
pub use shaded::{Shade, Shaded};
pub use theme::{Colour, Ink, Theme};

pub trait Figure: Send + Sync {
    fn draw(&self, view: &View) -> Scene;

    /// What lies under the pointer, which is inside frame `index` of the scene that `view` gave.
    fn hint(&self, view: &View, index: usize, frame: &Frame, at: Point) -> Option<Hint>;

    fn legend(&self) -> Vec<Key> {
        Vec::new()
    }

    /// Whether it heeds [`View::zoom`].
    fn zooms(&self) -> bool {
        false
    }
}

/// How a figure is being looked at.
#[derive(Debug, Clone, PartialEq)]
pub struct View {
    pub width: f64,
    pub theme: Theme,
    /// The horizontal and vertical values in view. Figures over time use only the first.
    pub zoom: Option<(Span, Span)>,
    /// The classes that are switched off.
    pub hidden: BTreeSet<usize>,
}

impl View {
    pub fn new(width: f64, theme: Theme) -> Self {
        Self { width, theme, zoom: None, hidden: BTreeSet::new() }
    }

    pub fn shows(&self, ink: Ink) -> bool {
        !matches!(ink, Ink::Class(class) if self.hidden.contains(&class))
    }

    /// The whole steps in view, out of those in `all`.
    fn steps(&self, all: Span) -> Span {
        let Some((Span(from, to), _)) = self.zoom else { return all };
        let from = from.floor().min(all.1 - 1.0).max(all.0);
        Span(from, to.ceil().max(from + 1.0).min(all.1))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Hint {
    pub at: Point,
    pub text: String,
    /// The case, or other item, that a click here opens.
    pub pick: Option<usize>,
}

/// The figure with its legend below it, as it is exported.
pub fn with_legend(figure: &dyn Figure, view: &View) -> Scene {
    let mut scene = figure.draw(view);
    scene.legend(figure.legend().iter().filter(|key| view.shows(key.ink)));
    scene
}
