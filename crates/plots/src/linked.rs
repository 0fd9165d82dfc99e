//! Two curves, one above the other, with lines between the points that belong together.

use crate::axes::{TICK_ROOM, TITLE_ROOM, tick_width};
use crate::scene::{Align, LINE, fitted};
use crate::{Curve, Figure, Frame, Hint, Ink, Point, Scene, Span, View};

const HEIGHT: f64 = 110.0;
const GAP: f64 = 36.0;
/// The least average distance between links, in pixels.
const LINK_SPACING: f64 = 7.0;

pub struct Linked {
    pub curves: [Curve; 2],
    /// Indices into the points of each curve.
    pub links: Vec<(usize, usize)>,
    pub x_title: &'static str,
    pub y_title: &'static str,
}

impl Figure for Linked {
    fn draw(&self, view: &View) -> Scene {
        let points = || self.curves.iter().flat_map(|curve| &curve.points);
        let (x, y) = (
            view.steps(Span::of(points().map(|point| point.0))),
            Span::of(points().map(|point| point.1)).padded(0.05),
        );
        let across = Span(TITLE_ROOM + tick_width(y, HEIGHT), view.width - 16.0);
        let frames = [LINE + 8.0, LINE + 8.0 + HEIGHT + GAP].map(|top| Frame {
            across,
            up: Span(top + HEIGHT, top),
            x,
            y,
        });
        // The lower curve is named below it, where no link passes.
        let axis = Frame { up: Span(frames[1].up.0 + LINE + 8.0, frames[1].up.1), ..frames[1] };
        let mut scene = Scene::new(view, axis.up.0 + TICK_ROOM + TITLE_ROOM);
        frames.iter().for_each(|frame| frame.draw_y(&mut scene));

        let ends = self.links.iter().map(|&(a, b)| [self.curves[0].points[a], self.curves[1].points[b]]);
        let ends: Vec<_> = ends.filter(|ends| ends.iter().all(|end| x.contains(end.0))).collect();
        for [a, b] in
            ends.iter().step_by(((ends.len() as f64 * LINK_SPACING / across.length()).ceil() as usize).max(1))
        {
            scene.line(
                vec![frames[0].pixel(*a), frames[1].pixel(*b)],
                scene.theme.colour(Ink::Muted).faded(0.4),
                1.0,
                0,
            );
        }
        for ((curve, frame), name_height) in
            self.curves.iter().zip(&frames).zip([LINE / 2.0 + 2.0, axis.up.0 - LINE / 2.0 - 2.0])
        {
            curve.draw_line(&mut scene, frame, false);
            scene.text(
                &fitted(&curve.name, across.length()),
                (across.0, name_height),
                Align::Start,
                Ink::Text,
            );
        }
        axis.draw_x(&mut scene, true);
        axis.title_x(&mut scene, self.x_title, TICK_ROOM);
        scene.upright_text(self.y_title, (LINE / 2.0, frames[0].up.0 + GAP / 2.0), Align::Middle, Ink::Muted);
        scene.frames.extend(frames);
        scene
    }

    fn hint(&self, _: &View, index: usize, frame: &Frame, at: Point) -> Option<Hint> {
        self.curves[index].hint(frame, at, "step")
    }

    fn zooms(&self) -> bool {
        true
    }
}
