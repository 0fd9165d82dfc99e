//! A laid-out figure: plain marks at positions in CSS pixels.

use serilab_core::text::shortened;

use crate::{Colour, Frame, Ink, Theme, View};

pub type Point = (f64, f64);

pub const FONT: f64 = 12.0;
/// The height of a line of text.
pub const LINE: f64 = 16.0;

pub struct Scene {
    pub width: f64,
    pub height: f64,
    pub theme: Theme,
    /// The plotting areas, for hover and zoom.
    pub frames: Vec<Frame>,
    pub(crate) marks: Vec<Mark>,
}

pub(crate) enum Mark {
    Line { points: Vec<Point>, colour: Colour, width: f64, pattern: usize },
    Area { points: Vec<Point>, colour: Colour },
    Rectangle { from: Point, to: Point, colour: Colour },
    Text(Text),
}

pub(crate) struct Text {
    pub text: String,
    /// Halfway up the line, at the end that `align` names.
    pub at: Point,
    pub align: Align,
    pub colour: Colour,
    /// Reads from the bottom up.
    pub upright: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Align {
    Start,
    Middle,
    End,
}

/// An entry of a legend.
#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    pub name: String,
    pub ink: Ink,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Line,
    Block,
    Point,
    Hollow,
    Ringed,
}

impl Key {
    pub fn line(name: &str, ink: Ink) -> Self {
        Self { name: name.to_owned(), ink, shape: Shape::Line }
    }

    /// Its sample alone, for a legend that is not part of a figure.
    pub fn swatch(&self, theme: Theme) -> Scene {
        let mut scene = Scene::new(&View::new(22.0, theme), 12.0);
        scene.sample(self, (0.0, 6.0));
        scene
    }
}

/// A generous estimate that needs no font, so that every output is laid out alike.
pub(crate) fn text_width(text: &str) -> f64 {
    let ems = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ' ' | '\'' => 0.3,
        'f' | 'r' | 't' | '(' | ')' | '-' => 0.42,
        'm' | 'w' | 'M' | 'W' | '%' => 0.92,
        'A'..='Z' => 0.72,
        '\u{2026}'.. => 1.0,
        _ => 0.62,
    };
    FONT * text.chars().map(ems).sum::<f64>()
}

pub(crate) fn widest<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> f64 {
    texts.into_iter().map(|text| text_width(text.as_ref())).fold(0.0, f64::max)
}

/// The text cut to fit in `room`. The cut is in the middle, since labels often differ only at the end.
pub(crate) fn fitted(text: &str, room: f64) -> String {
    let letters: Vec<char> = shortened(text, 120).chars().collect();
    let cut = |kept: usize| {
        letters[..kept / 2].iter().chain(&['…']).chain(&letters[letters.len() - kept.div_ceil(2)..]).collect()
    };
    let mut forms = std::iter::once(letters.iter().collect()).chain((1..letters.len()).rev().map(cut));
    forms.find(|form: &String| text_width(form) <= room + 0.01).unwrap_or_default()
}

impl Scene {
    pub(crate) fn new(view: &View, height: f64) -> Self {
        Self { width: view.width, height, theme: view.theme, frames: Vec::new(), marks: Vec::new() }
    }

    pub(crate) fn line(&mut self, points: Vec<Point>, colour: Colour, width: f64, pattern: usize) {
        self.marks.push(Mark::Line { points, colour, width, pattern });
    }

    pub(crate) fn rule(&mut self, from: Point, to: Point, ink: Ink) {
        self.line(vec![from, to], self.theme.colour(ink), 1.0, 0);
    }

    pub(crate) fn area(&mut self, points: Vec<Point>, colour: Colour) {
        self.marks.push(Mark::Area { points, colour });
    }

    pub(crate) fn rectangle(&mut self, from: Point, to: Point, colour: Colour) {
        self.marks.push(Mark::Rectangle { from, to, colour });
    }

    /// A disc, square, triangle or diamond by the ink's pattern, filled or as an outline.
    pub(crate) fn point(&mut self, (x, y): Point, ink: Ink, radius: f64, filled: bool) {
        let (corners, turn, grow) =
            [(14, 0.0, 1.0), (4, 0.5, 1.2), (3, 0.0, 1.35), (4, 0.0, 1.3)][ink.pattern()];
        let corner = |corner: u32| {
            let (sin, cos) =
                (std::f64::consts::TAU * (f64::from(corner) + turn) / f64::from(corners)).sin_cos();
            (x + grow * radius * sin, y - grow * radius * cos)
        };
        let (points, colour) = ((0..=corners).map(corner).collect(), self.theme.colour(ink).faded(0.85));
        if filled { self.area(points, colour) } else { self.line(points, colour, 1.25, 0) }
    }

    pub(crate) fn text(&mut self, text: &str, at: Point, align: Align, ink: Ink) {
        self.write(text, at, align, ink, false);
    }

    pub(crate) fn upright_text(&mut self, text: &str, at: Point, align: Align, ink: Ink) {
        self.write(text, at, align, ink, true);
    }

    fn write(&mut self, text: &str, at: Point, align: Align, ink: Ink, upright: bool) {
        if !text.is_empty() {
            let (text, colour) = (shortened(text, 200), self.theme.colour(ink));
            self.marks.push(Mark::Text(Text { text, at, align, colour, upright }));
        }
    }

    fn sample(&mut self, key: &Key, (x, y): Point) {
        let (colour, middle) = (self.theme.colour(key.ink), (x + 11.0, y));
        match key.shape {
            Shape::Line => self.line(vec![(x, y), (x + 22.0, y)], colour, 2.5, key.ink.pattern()),
            Shape::Block => self.area(
                vec![(x + 6.0, y - 5.0), (x + 16.0, y - 5.0), (x + 16.0, y + 5.0), (x + 6.0, y + 5.0)],
                colour,
            ),
            Shape::Point | Shape::Hollow => self.point(middle, key.ink, 4.0, key.shape == Shape::Point),
            Shape::Ringed => {
                self.point(middle, key.ink, 5.2, false);
                self.point(middle, Ink::Muted, 2.5, true);
            }
        }
    }

    /// Adds rows of keys at the bottom.
    pub(crate) fn legend<'a>(&mut self, keys: impl Iterator<Item = &'a Key>) {
        let mut x = f64::INFINITY;
        for key in keys {
            let name = fitted(&key.name, self.width - 60.0);
            let width = 28.0 + text_width(&name) + 14.0;
            if x + width > self.width {
                (x, self.height) = (12.0, self.height + LINE + 4.0);
            }
            let y = self.height - LINE / 2.0 - 2.0;
            self.sample(key, (x, y));
            self.text(&name, (x + 28.0, y), Align::Start, Ink::Text);
            x += width;
        }
    }

    /// Each text that overlaps another or leaves the picture. A sound layout has none.
    pub fn collisions(&self) -> Vec<String> {
        let bounds = |text: &Text| {
            let length = text_width(&text.text);
            let before = length * f64::from(text.align as u8) / 2.0;
            let ((x, y), half) = (text.at, FONT / 2.0);
            if text.upright {
                [x - half, y + before - length, x + half, y + before]
            } else {
                [x - before, y - half, x - before + length, y + half]
            }
        };
        let texts =
            self.marks.iter().filter_map(|mark| if let Mark::Text(text) = mark { Some(text) } else { None });
        let boxes: Vec<_> = texts.map(|text| (bounds(text), &text.text)).collect();
        let collides = |&(index, (a, _)): &(usize, &([f64; 4], _))| {
            let outside = a[0] < -0.5 || a[1] < -0.5 || a[2] > self.width + 0.5 || a[3] > self.height + 0.5;
            outside
                || boxes[..index]
                    .iter()
                    .any(|(b, _)| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3])
        };
        boxes.iter().enumerate().filter(collides).map(|(_, (_, text))| (*text).clone()).collect()
    }
}
