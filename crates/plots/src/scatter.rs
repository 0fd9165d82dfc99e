//! Points in a plane.

use crate::axes::{TICK_ROOM, TITLE_ROOM, tick_width};
use crate::scene::{Align, LINE, Shape, fitted};
use crate::{Figure, Frame, Hint, Ink, Key, Point, Scene, Span, View};

/// How near the pointer must be to a point, in pixels.
const REACH: f64 = 16.0;

pub struct Scatter {
    pub dots: Vec<Dot>,
    pub classes: Vec<String>,
    pub hollow_title: &'static str,
    pub ringed_title: &'static str,
    /// Of the horizontal and the vertical axis.
    pub titles: [String; 2],
    pub axes: Axes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Axes {
    /// Both have the same scale, since distances are what the picture is about.
    Map,
    /// Both have the same range, with a line where they are equal.
    Diagonal,
    Free,
    /// Free, with horizontal values that are powers of ten.
    Logarithmic,
}

pub struct Dot {
    pub at: Point,
    pub ink: Ink,
    pub hollow: bool,
    pub ringed: bool,
    pub name: String,
}

impl Scatter {
    fn shown<'a>(&'a self, view: &'a View, frame: &'a Frame) -> impl Iterator<Item = (usize, &'a Dot)> {
        self.dots
            .iter()
            .enumerate()
            .filter(|(_, dot)| view.shows(dot.ink) && frame.contains(frame.pixel(dot.at)))
    }
}

impl Figure for Scatter {
    fn draw(&self, view: &View) -> Scene {
        let extent = |part: fn(&Dot) -> f64| Span::of(self.dots.iter().map(part)).padded(0.05);
        let both = Span::of(self.dots.iter().flat_map(|dot| [dot.at.0, dot.at.1])).padded(0.05);
        let (x, y) = (extent(|dot| dot.at.0), extent(|dot| dot.at.1));
        let (x, y) = view.zoom.unwrap_or(match self.axes {
            Axes::Diagonal => (both, both),
            Axes::Logarithmic => (Span(x.0.floor(), x.1.ceil()), y),
            _ => (x, y),
        });
        let height = match self.axes {
            Axes::Map => (view.width * y.length() / x.length()).clamp(320.0, 480.0),
            _ => (view.width - 80.0).clamp(200.0, 340.0),
        };
        let fit = |margin: f64| {
            if self.axes != Axes::Map {
                return Frame { across: Span(margin, view.width - 24.0), up: Span(height + 8.0, 8.0), x, y };
            }
            // The tighter axis is widened to the other's scale.
            let width = (view.width - margin - 14.0).min(height * (x.length() / y.length()).max(1.3));
            let unit = (x.length() / width).max(y.length() / height);
            let around = |span: Span, pixels: f64| {
                Span(span.middle() - unit * pixels / 2.0, span.middle() + unit * pixels / 2.0)
            };
            let left = margin + (view.width - margin - 14.0 - width) / 2.0;
            Frame {
                across: Span(left, left + width),
                up: Span(height + 8.0, 8.0),
                x: around(x, width),
                y: around(y, height),
            }
        };
        let margin = TITLE_ROOM + tick_width(fit(60.0).y, height) + 8.0;
        let frame = fit(margin);
        let mut scene = Scene::new(view, frame.up.0 + TICK_ROOM + TITLE_ROOM);
        frame.draw_y(&mut scene);
        match self.axes {
            Axes::Logarithmic => frame.draw_powers(&mut scene),
            _ => frame.draw_x(&mut scene, false),
        }
        if self.axes == Axes::Diagonal {
            scene.rule(frame.pixel((both.0, both.0)), frame.pixel((both.1, both.1)), Ink::Muted);
        }
        let radius = if self.dots.len() > 400 || view.width < 500.0 { 3.0 } else { 4.0 };
        for (_, dot) in self.shown(view, &frame) {
            scene.point(frame.pixel(dot.at), dot.ink, radius, !dot.hollow);
            if dot.ringed {
                scene.point(frame.pixel(dot.at), Ink::Text, radius + 4.0, false);
            }
        }
        frame.title_x(&mut scene, &fitted(&self.titles[0], frame.across.length()), TICK_ROOM);
        let at = (frame.across.0 - margin + LINE / 2.0, frame.up.middle());
        scene.upright_text(&fitted(&self.titles[1], height), at, Align::Middle, Ink::Muted);
        scene.frames.push(frame);
        scene
    }

    fn hint(&self, view: &View, _: usize, frame: &Frame, at: Point) -> Option<Hint> {
        let distance = |dot: &Dot| (frame.pixel(dot.at).0 - at.0).hypot(frame.pixel(dot.at).1 - at.1);
        let (index, dot) = self.shown(view, frame).min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)))?;
        (distance(dot) <= REACH).then(|| Hint {
            at: frame.pixel(dot.at),
            text: dot.name.clone(),
            pick: Some(index),
        })
    }

    fn legend(&self) -> Vec<Key> {
        let key = |name: &str, ink, shape| Key { shape, ..Key::line(name, ink) };
        let classes =
            self.classes.iter().enumerate().map(|(class, name)| key(name, Ink::Class(class), Shape::Point));
        let hollow =
            self.dots.iter().any(|dot| dot.hollow).then(|| key(self.hollow_title, Ink::Muted, Shape::Hollow));
        let ringed =
            self.dots.iter().any(|dot| dot.ringed).then(|| key(self.ringed_title, Ink::Text, Shape::Ringed));
        classes.chain(hollow).chain(ringed).collect()
    }

    fn zooms(&self) -> bool {
        matches!(self.axes, Axes::Map | Axes::Free)
    }
}
