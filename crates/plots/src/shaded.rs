//! Curves with stretches of time shaded behind them.

use crate::{Curves, Figure, Frame, Hint, Ink, Key, Point, Scene, Span, View};

const STRONGEST: f64 = 0.55;

pub struct Shaded {
    pub curves: Curves,
    /// For each panel.
    pub shades: Vec<Vec<Shade>>,
}

pub struct Shade {
    pub steps: Span,
    pub ink: Ink,
    /// From 0 to 1.
    pub strength: f64,
}

impl Figure for Shaded {
    fn draw(&self, view: &View) -> Scene {
        let mut scene = self.curves.draw(view);
        let above = std::mem::take(&mut scene.marks);
        for (frame, shades) in scene.frames.clone().iter().zip(&self.shades) {
            for shade in shades.iter().filter(|shade| view.shows(shade.ink)) {
                let (from, to) = (shade.steps.0.max(frame.x.0), shade.steps.1.min(frame.x.1));
                let [left, right] = [from, to].map(|step| frame.pixel((step, 0.0)).0.round());
                if left < right {
                    let colour = scene.theme.colour(shade.ink).faded(STRONGEST * shade.strength);
                    scene.rectangle((left, frame.up.1), (right, frame.up.0), colour);
                }
            }
        }
        scene.marks.extend(above);
        scene
    }

    fn hint(&self, view: &View, index: usize, frame: &Frame, at: Point) -> Option<Hint> {
        self.curves.hint(view, index, frame, at)
    }

    fn legend(&self) -> Vec<Key> {
        self.curves.legend()
    }

    fn zooms(&self) -> bool {
        true
    }
}
