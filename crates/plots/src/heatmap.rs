//! A table of values as shades: classes against classes, or channels against time.

use serilab_core::text::{number, shortened};

use crate::axes::{TICK_ROOM, TITLE_ROOM};
use crate::scene::{Align, FONT, LINE, fitted, text_width, widest};
use crate::{Figure, Frame, Hint, Ink, Point, Scene, Span, View};

/// The shades that are told apart. Neighbouring cells of one shade become one rectangle.
const SHADES: f64 = 48.0;
const SCALE_ROOM: f64 = 2.0 * LINE + 18.0;

pub struct Heatmap {
    pub rows: Vec<String>,
    pub columns: Columns,
    /// Row after row. NaN leaves a cell empty.
    pub values: Vec<f64>,
    /// The value that gets the strongest shade; the weakest is for 0.
    pub top: f64,
    pub row_title: &'static str,
    pub column_title: &'static str,
    pub value_title: &'static str,
}

pub enum Columns {
    Named(Vec<String>),
    Steps(usize),
}

fn label(value: f64) -> String {
    if value.fract() == 0.0 && value < 1e6 { format!("{value:.0}") } else { number(value) }
}

impl Heatmap {
    fn width(&self) -> usize {
        match &self.columns {
            Columns::Named(names) => names.len(),
            Columns::Steps(steps) => *steps,
        }
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width()..][..self.width()]
    }

    /// Where there are more columns than pixels, each pixel shows the greatest of its columns.
    fn draw_cells(&self, scene: &mut Scene, frame: &Frame, gap: f64) {
        let (first, end) = ((frame.x.0 + 0.5) as usize, (frame.x.1 + 0.5) as usize);
        let size = ((end - first) as f64 * 1.5 / frame.across.length()).ceil() as usize;
        let shade = |cells: &[f64]| {
            let value = cells.iter().copied().fold(f64::NAN, f64::max);
            (!value.is_nan()).then(|| (value / self.top * SHADES).round() as u8)
        };
        for row in 0..self.rows.len() {
            let shades: Vec<_> = self.row(row)[first..end].chunks(size).map(shade).collect();
            let mut column = first;
            for run in shades.chunk_by(|a, b| gap == 0.0 && a == b) {
                let next = end.min(column + run.len() * size);
                let from = frame.pixel((column as f64 - 0.5, row as f64 - 0.5));
                let to = frame.pixel((next as f64 - 0.5, row as f64 + 0.5));
                if let Some(shade) = run[0] {
                    scene.rectangle(
                        from,
                        (to.0 - gap, to.1 - gap),
                        scene.theme.ramp(f64::from(shade) / SHADES),
                    );
                }
                column = next;
            }
        }
    }

    fn draw_numbers(&self, scene: &mut Scene, frame: &Frame) {
        for (index, &value) in self.values.iter().enumerate().filter(|(_, value)| **value > 0.0) {
            let at = frame.pixel(((index % self.width()) as f64, (index / self.width()) as f64));
            let ink = if value / self.top > 0.6 { Ink::Paper } else { Ink::Text };
            scene.text(&label(value), at, Align::Middle, ink);
        }
    }

    fn draw_scale(&self, scene: &mut Scene, centre: f64) {
        let (bar, top) = (Span(centre - 70.0, centre + 70.0), scene.height - SCALE_ROOM + 14.0);
        for shade in 0..=SHADES as usize {
            let edge = |shade: usize| bar.at(shade as f64 / (SHADES + 1.0));
            scene.rectangle(
                (edge(shade), top),
                (bar.1.min(edge(shade + 2)), top + 9.0),
                scene.theme.ramp(shade as f64 / SHADES),
            );
        }
        scene.text("0", (bar.0 - 6.0, top + 4.5), Align::End, Ink::Muted);
        scene.text(&label(self.top), (bar.1 + 6.0, top + 4.5), Align::Start, Ink::Muted);
        scene.text(self.value_title, (centre, top + 22.0), Align::Middle, Ink::Muted);
    }
}

impl Figure for Heatmap {
    fn draw(&self, view: &View) -> Scene {
        let label_room = widest(&self.rows).min(view.width * 0.32);
        let room_for = |title: &str| if title.is_empty() { 0.0 } else { TITLE_ROOM };
        let margin = room_for(self.row_title) + label_room + 8.0;
        let (room, last) = (view.width - margin - 12.0, self.width() as f64 - 1.0);
        let (x, cell, width, below) = match &self.columns {
            Columns::Named(names) => {
                let cell =
                    (room / names.len() as f64).min((800.0 / names.len() as f64).clamp(FONT + 1.0, 68.0));
                let upright = widest(names) > cell - 4.0;
                let below = if upright { label_room + 10.0 } else { TICK_ROOM };
                (Span(0.0, last), cell.min(52.0), cell * names.len() as f64, below)
            }
            Columns::Steps(_) => (
                view.steps(Span(0.0, last)),
                (200.0 / self.rows.len() as f64).clamp(LINE, 44.0),
                room,
                TICK_ROOM,
            ),
        };
        let (left, height) = (margin + (room - width) / 2.0, cell * self.rows.len() as f64);
        let top = 6.0 + (text_width(self.row_title) - height).max(0.0) / 2.0;
        let frame = Frame {
            across: Span(left, left + width),
            up: Span(top + height, top),
            x: Span(x.0 - 0.5, x.1 + 0.5),
            y: Span(self.rows.len() as f64 - 0.5, -0.5),
        };
        let mut scene = Scene::new(view, frame.up.0 + below + room_for(self.column_title) + SCALE_ROOM);
        let is_table = matches!(self.columns, Columns::Named(_));
        self.draw_cells(&mut scene, &frame, if is_table && cell > 8.0 { 1.0 } else { 0.0 });

        // Where cells are lower than a line of text, only some are named; hovering names the rest.
        let every = ((FONT + 0.5) / cell).ceil() as usize;
        for (row, name) in self.rows.iter().enumerate().step_by(every) {
            scene.text(
                &fitted(name, label_room),
                (left - 8.0, frame.pixel((0.0, row as f64)).1),
                Align::End,
                Ink::Text,
            );
        }
        if let Columns::Named(names) = &self.columns {
            let column_width = width / names.len() as f64;
            for (column, name) in names.iter().enumerate().step_by(every) {
                let x = frame.pixel((column as f64, 0.0)).0;
                if widest(names) > column_width - 4.0 {
                    scene.upright_text(
                        &fitted(name, label_room),
                        (x, frame.up.0 + 7.0),
                        Align::End,
                        Ink::Text,
                    );
                } else {
                    scene.text(name, (x, frame.up.0 + 12.0), Align::Middle, Ink::Text);
                }
            }
            if every == 1
                && widest(self.values.iter().filter(|value| **value > 0.0).map(|&value| label(value)))
                    < column_width - 2.0
            {
                self.draw_numbers(&mut scene, &frame);
            }
        } else {
            frame.draw_x(&mut scene, true);
        }
        frame.title_x(&mut scene, self.column_title, below);
        scene.upright_text(
            self.row_title,
            (left - margin + LINE / 2.0, frame.up.middle()),
            Align::Middle,
            Ink::Muted,
        );
        self.draw_scale(&mut scene, frame.across.middle().min(view.width - 140.0).max(view.width / 2.0));
        scene.frames.push(frame);
        scene
    }

    fn hint(&self, _: &View, _: usize, frame: &Frame, at: Point) -> Option<Hint> {
        let (column, row) = frame.value(at);
        let (column, row) = (column.round() as usize, row.round() as usize);
        let (name, value) = (shortened(self.rows.get(row)?, 40), *self.row(row).get(column)?);
        let place = match &self.columns {
            Columns::Named(names) => shortened(&names[column], 40),
            Columns::Steps(_) => column.to_string(),
        };
        let parts = [(self.row_title, name), (self.column_title, place), (self.value_title, label(value))];
        let text = parts
            .map(|(title, part)| if title.is_empty() { part } else { format!("{title}: {part}") })
            .join("\n");
        (!value.is_nan()).then(|| Hint {
            at: frame.pixel((column as f64, row as f64)),
            text,
            pick: Some(row * self.width() + column),
        })
    }

    fn zooms(&self) -> bool {
        matches!(self.columns, Columns::Steps(_))
    }
}
