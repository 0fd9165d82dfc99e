//! Plotting areas, with their ticks and grid.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::scene::{Align, LINE, text_width, widest};
use crate::{Ink, Point, Scene};

/// A range of values or of pixels, which may run backwards.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span(pub f64, pub f64);

impl Span {
    /// The range of the finite values, widened if it would be a single point.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        match finite
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
        {
            (low, high) if low > high => Self(0.0, 1.0),
            (low, high) if high - low <= 1e-7 * high.abs() => Self(low, high + high.abs().max(1.0)),
            (low, high) => Self(low, high),
        }
    }

    pub fn length(self) -> f64 {
        self.1 - self.0
    }

    pub fn middle(self) -> f64 {
        self.at(0.5)
    }

    pub fn at(self, fraction: f64) -> f64 {
        self.0 + fraction * self.length()
    }

    pub fn fraction(self, value: f64) -> f64 {
        (value - self.0) / self.length()
    }

    pub fn contains(self, value: f64) -> bool {
        (0.0..=1.0).contains(&self.fraction(value))
    }

    /// Wider by this fraction at each end.
    #[must_use]
    pub fn padded(self, fraction: f64) -> Self {
        Self(self.at(-fraction), self.at(1.0 + fraction))
    }

    /// At most `most` round values with their labels.
    pub(crate) fn ticks(self, most: usize) -> Vec<(f64, String)> {
        // plotters finds round numbers reliably only for ranges of ordinary size.
        let unit = 10f64.powf(self.length().log10().floor() - 1.0);
        let values: Vec<f64> = RangedCoordf64::from(self.0 / unit..self.1 / unit).key_points(most.max(2));
        let spacing = values.get(1).map_or(10.0, |second| second - values[0]) * unit;
        let (size, last_digit) = (self.0.abs().max(self.1.abs()), (spacing * 1.001).log10().floor());
        let label = |value: f64| match value {
            _ if value.abs() < spacing / 1e3 => "0".to_owned(),
            _ if (1e-3..1e7).contains(&size) => format!("{value:.*}", (-last_digit).max(0.0) as usize),
            _ => format!("{value:.*e}", (value.abs().log10().floor() - last_digit).max(0.0) as usize),
        };
        values.into_iter().map(|value| (value * unit, label(value * unit).replace('-', "−"))).collect()
    }
}

/// A rectangle of pixels, and the values at its edges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    /// From left to right.
    pub across: Span,
    /// From the bottom to the top.
    pub up: Span,
    pub x: Span,
    pub y: Span,
}

/// The room below a frame for its ticks, and for a title under them.
pub(crate) const TICK_ROOM: f64 = LINE + 4.0;
pub(crate) const TITLE_ROOM: f64 = LINE + 4.0;

/// The ticks that suit a vertical axis of this height.
pub(crate) fn y_ticks(values: Span, height: f64) -> Vec<(f64, String)> {
    values.ticks((height / 24.0).min(8.0) as usize)
}

/// The room left of a frame for its tick labels.
pub(crate) fn tick_width(values: Span, height: f64) -> f64 {
    widest(y_ticks(values, height).iter().map(|tick| &tick.1)) + 8.0
}

impl Frame {
    pub fn pixel(&self, (x, y): Point) -> Point {
        (self.across.at(self.x.fraction(x)), self.up.at(self.y.fraction(y)))
    }

    pub fn value(&self, (x, y): Point) -> Point {
        (self.x.at(self.across.fraction(x)), self.y.at(self.up.fraction(y)))
    }

    pub fn contains(&self, (x, y): Point) -> bool {
        self.across.contains(x) && self.up.contains(y)
    }

    /// Grid lines with their labels on the left.
    pub(crate) fn draw_y(&self, scene: &mut Scene) {
        for (value, label) in y_ticks(self.y, -self.up.length()) {
            let y = self.pixel((0.0, value)).1;
            scene.rule((self.across.0, y), (self.across.1, y), Ink::Grid);
            scene.text(&label, (self.across.0 - 6.0, y), Align::End, Ink::Muted);
        }
    }

    /// The bottom edge with its ticks, only at whole numbers if `whole`.
    pub(crate) fn draw_x(&self, scene: &mut Scene, whole: bool) {
        self.draw_ticks(scene, &|value, label| match whole {
            true => ((value - value.round()).abs() < 1e-6).then(|| format!("{:.0}", value.abs())),
            false => Some(label),
        });
    }

    /// The bottom edge, where values are powers of ten.
    pub(crate) fn draw_powers(&self, scene: &mut Scene) {
        self.draw_ticks(scene, &|value, _| {
            let power = value.round() as i32;
            let label = if power.abs() < 5 {
                format!("{:.*}", (-power).max(0) as usize, 10f64.powi(power))
            } else {
                format!("1e{power}")
            };
            ((value - value.round()).abs() < 1e-6).then_some(label)
        });
    }

    fn draw_ticks(&self, scene: &mut Scene, relabel: &dyn Fn(f64, String) -> Option<String>) {
        let bottom = self.up.0;
        scene.rule((self.across.0, bottom), (self.across.1, bottom), Ink::Muted);
        for (value, label) in self.x.ticks((self.across.length() / 56.0).min(12.0) as usize) {
            let (x, width) = (self.pixel((value, 0.0)).0, scene.width);
            if let Some(label) = relabel(value, label).filter(|label| x + text_width(label) / 2.0 <= width) {
                scene.rule((x, bottom), (x, bottom + 4.0), Ink::Muted);
                scene.text(&label, (x, bottom + 13.0), Align::Middle, Ink::Muted);
            }
        }
    }

    /// Names the horizontal axis, under labels that take this much room `below` it.
    pub(crate) fn title_x(&self, scene: &mut Scene, title: &str, below: f64) {
        scene.text(
            title,
            (self.across.middle(), self.up.0 + below + LINE / 2.0 + 2.0),
            Align::Middle,
            Ink::Muted,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct_at_any_size() {
        let labels = |span: Span| span.ticks(4).into_iter().map(|tick| tick.1).collect::<Vec<_>>();
        assert_eq!(labels(Span(-0.7, 0.7)), ["−0.5", "0", "0.5"]);
        assert_eq!(labels(Span(999.95, 1000.25)), ["1000.0", "1000.1", "1000.2"]);
        assert_eq!(labels(Span(0.5e-13, 3.5e-13)), ["1e−13", "2e−13", "3e−13"]);
    }
}
