//! Values over time, as a grid of small panels.

use serilab_core::text::{number, shortened};

use crate::axes::{TICK_ROOM, TITLE_ROOM, tick_width};
use crate::scene::{Align, LINE, fitted};
use crate::{Figure, Frame, Hint, Ink, Key, Point, Scene, Span, View};

const LEAST_PANEL_WIDTH: f64 = 320.0;
const GUTTER: f64 = 18.0;

pub struct Curves {
    pub panels: Vec<Panel>,
    pub keys: Vec<Key>,
    pub x_title: &'static str,
    pub y_title: &'static str,
}

pub struct Panel {
    pub title: String,
    pub curves: Vec<Curve>,
}

pub struct Curve {
    pub name: String,
    pub ink: Ink,
    /// In order of their steps. NaN leaves a gap.
    pub points: Vec<Point>,
    /// The lower and upper edge at each point, or nothing.
    pub band: Vec<(f64, f64)>,
    /// The case that it shows, if it is one.
    pub case: Option<usize>,
}

impl Curves {
    fn shown<'a>(panel: &'a Panel, view: &'a View) -> impl Iterator<Item = &'a Curve> {
        panel.curves.iter().filter(|curve| view.shows(curve.ink))
    }
}

impl Curve {
    /// The indices of the points whose steps lie in `steps`.
    fn within(&self, steps: Span) -> std::ops::Range<usize> {
        self.points.partition_point(|point| point.0 < steps.0)
            ..self.points.partition_point(|point| point.0 <= steps.1)
    }

    fn values(&self, steps: Span) -> impl Iterator<Item = f64> {
        let edges =
            self.band.get(self.within(steps)).unwrap_or_default().iter().flat_map(|&(low, high)| [low, high]);
        self.points[self.within(steps)].iter().map(|point| point.1).chain(edges)
    }

    fn draw_band(&self, scene: &mut Scene, frame: &Frame, opacity: f64) {
        let within = self.within(frame.x).filter(|&index| index < self.band.len());
        let edge = |index: usize, value| frame.pixel((self.points[index].0, value));
        let lower = within.clone().map(|index| edge(index, self.band[index].0));
        let outline: Vec<Point> =
            lower.chain(within.rev().map(|index| edge(index, self.band[index].1))).collect();
        if !outline.is_empty() {
            scene.area(outline, scene.theme.colour(self.ink).faded(opacity));
        }
    }

    pub(crate) fn draw_line(&self, scene: &mut Scene, frame: &Frame, crowded: bool) {
        let (width, opacity) = if crowded { (1.0, 0.75) } else { (1.6, 1.0) };
        for run in self.points[self.within(frame.x)].split(|point| point.1.is_nan()) {
            match run {
                [] => {}
                [alone] => scene.point(frame.pixel(*alone), self.ink, 1.5, true),
                _ => {
                    let points = run.iter().map(|&point| frame.pixel(point)).collect();
                    scene.line(
                        points,
                        scene.theme.colour(self.ink).faded(opacity),
                        width,
                        self.ink.pattern(),
                    );
                }
            }
        }
    }

    /// Its point nearest in time to the pointer.
    pub(crate) fn hint(&self, frame: &Frame, at: Point, unit: &str) -> Option<Hint> {
        let step = frame.value(at).0;
        let points = self.points[self.within(frame.x)].iter().filter(|point| !point.1.is_nan());
        let &point = points.min_by(|a, b| (a.0 - step).abs().total_cmp(&(b.0 - step).abs()))?;
        let text = format!("{}\n{} at {unit} {:.0}", shortened(&self.name, 60), number(point.1), point.0);
        Some(Hint { at: frame.pixel(point), text, pick: self.case })
    }
}

/// The hint that is closest to the pointer.
fn nearest(hints: impl Iterator<Item = Hint>, at: Point) -> Option<Hint> {
    let distance = |hint: &Hint| (hint.at.0 - at.0).hypot(hint.at.1 - at.1);
    hints.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Figure for Curves {
    fn draw(&self, view: &View) -> Scene {
        let most_columns = ((view.width / LEAST_PANEL_WIDTH) as usize).max(1);
        let rows = self.panels.len().div_ceil(most_columns).max(1);
        let columns = self.panels.len().div_ceil(rows).max(1);
        let column_width = (view.width - TITLE_ROOM) / columns as f64;
        let height = if rows == 1 { (column_width * 0.5).clamp(150.0, 280.0) } else { 140.0 };
        let row_height = LINE + 10.0 + height + TICK_ROOM + 6.0;
        let mut scene = Scene::new(view, rows as f64 * row_height + TITLE_ROOM);

        let ends = self
            .panels
            .iter()
            .flat_map(|panel| &panel.curves)
            .flat_map(|curve| [curve.points.first(), curve.points.last()]);
        let x = view.steps(Span::of(ends.flatten().map(|point| point.0)));
        let range = |panel| Span::of(Self::shown(panel, view).flat_map(|curve| curve.values(x))).padded(0.05);
        let ranges: Vec<Span> = self.panels.iter().map(range).collect();
        let margin = ranges.iter().map(|&y| tick_width(y, height)).fold(0.0, f64::max);
        for (index, (panel, y)) in self.panels.iter().zip(ranges).enumerate() {
            let left = TITLE_ROOM + (index % columns) as f64 * column_width;
            let top = (index / columns) as f64 * row_height + LINE + 10.0;
            let across = Span(left + margin, left + column_width - GUTTER);
            let frame = Frame { across, up: Span(top + height, top), x, y };
            scene.text(
                &fitted(&panel.title, across.length()),
                (across.0, top - 13.0),
                Align::Start,
                Ink::Text,
            );
            frame.draw_y(&mut scene);
            let count = Self::shown(panel, view).count();
            let opacity = (0.6 / count as f64).clamp(0.05, 0.16);
            Self::shown(panel, view).for_each(|curve| curve.draw_band(&mut scene, &frame, opacity));
            Self::shown(panel, view).for_each(|curve| curve.draw_line(&mut scene, &frame, count > 8));
            frame.draw_x(&mut scene, true);
            if index + columns >= self.panels.len() {
                frame.title_x(&mut scene, self.x_title, TICK_ROOM);
            }
            scene.frames.push(frame);
        }
        let middle = (scene.height - TITLE_ROOM) / 2.0;
        scene.upright_text(self.y_title, (LINE / 2.0, middle), Align::Middle, Ink::Muted);
        scene
    }

    fn hint(&self, view: &View, index: usize, frame: &Frame, at: Point) -> Option<Hint> {
        let unit = self.x_title.to_ascii_lowercase();
        nearest(Self::shown(&self.panels[index], view).filter_map(|curve| curve.hint(frame, at, &unit)), at)
    }

    fn legend(&self) -> Vec<Key> {
        self.keys.clone()
    }

    fn zooms(&self) -> bool {
        true
    }
}
