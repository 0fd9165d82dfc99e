//! The critical difference diagram (Demšar 2006): methods along an axis of mean rank, joined where they do not differ.

use std::ops::Range;

use crate::scene::{Align, LINE, fitted, widest};
use crate::{Figure, Frame, Hint, Ink, Point, Scene, Span, View};

const AXIS: f64 = 44.0;
const BAR_GAP: f64 = 8.0;
const ROW: f64 = LINE + 6.0;
/// Between a method's name and the end of the axis, for its rank.
const LEAD: f64 = 42.0;

pub struct CriticalDifference {
    /// With their mean ranks, the best first.
    pub methods: Vec<(String, f64)>,
    pub cliques: Vec<Range<usize>>,
}

impl Figure for CriticalDifference {
    fn draw(&self, view: &View) -> Scene {
        let (count, rows) = (self.methods.len(), self.methods.len().div_ceil(2));
        let room = widest(self.methods.iter().map(|method| &method.0)).min(0.27 * view.width);
        let (margin, top) = (room + LEAD + 6.0, AXIS + BAR_GAP * (self.cliques.len() + 1) as f64 + LINE);
        let mut scene = Scene::new(view, top + rows as f64 * ROW);
        let frame = Frame {
            across: Span(margin, view.width - margin),
            up: Span(scene.height, AXIS),
            x: Span(1.0, count.max(2) as f64),
            y: Span(0.0, 1.0),
        };
        let x = |rank: f64| frame.pixel((rank, 0.0)).0;
        scene.text("Mean rank (1 is best)", (view.width / 2.0, LINE / 2.0), Align::Middle, Ink::Muted);
        scene.rule((frame.across.0, AXIS), (frame.across.1, AXIS), Ink::Text);
        for rank in (1..=count).step_by((22.0 / (x(2.0) - x(1.0))).ceil().max(1.0) as usize) {
            scene.rule((x(rank as f64), AXIS), (x(rank as f64), AXIS - 5.0), Ink::Text);
            scene.text(&rank.to_string(), (x(rank as f64), AXIS - 14.0), Align::Middle, Ink::Muted);
        }
        for (index, (name, rank)) in self.methods.iter().enumerate() {
            // The outermost on each side is highest, so that no two lines cross.
            let (row, edge, outward, [outer, inner]) = match index < rows {
                true => (index, frame.across.0, -1.0, [Align::End, Align::Start]),
                false => (count - 1 - index, frame.across.1, 1.0, [Align::Start, Align::End]),
            };
            let (y, end) = (top + (row as f64 + 0.5) * ROW, edge + outward * LEAD);
            scene.line(
                vec![(x(*rank), AXIS), (x(*rank), y), (end, y)],
                scene.theme.colour(Ink::Muted),
                1.0,
                0,
            );
            scene.text(&fitted(name, room), (end + outward * 4.0, y), outer, Ink::Text);
            scene.text(&format!("{rank:.2}"), (end - outward * 4.0, y - 8.0), inner, Ink::Muted);
        }
        for (index, clique) in self.cliques.iter().enumerate() {
            let (y, [from, to]) = (
                AXIS + BAR_GAP * (index + 1) as f64,
                [clique.start, clique.end - 1].map(|method| x(self.methods[method].1)),
            );
            scene.rectangle((from - 3.0, y - 2.0), (to + 3.0, y + 2.0), scene.theme.colour(Ink::Accent));
        }
        scene.frames.push(frame);
        scene
    }

    fn hint(&self, _: &View, _: usize, frame: &Frame, at: Point) -> Option<Hint> {
        let gap = |method: &&(String, f64)| (method.1 - frame.value(at).0).abs();
        let (name, rank) = self.methods.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        Some(Hint {
            at: frame.pixel((*rank, 1.0)),
            text: format!("{name}\nMean rank: {rank:.2}"),
            pick: None,
        })
    }
}
