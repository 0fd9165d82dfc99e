//! Values in falling order, with the elbow that splits them.

use serilab_core::text::{number, shortened};

use crate::axes::{TICK_ROOM, TITLE_ROOM, tick_width};
use crate::scene::{Align, FONT, LINE, Shape, fitted, text_width, widest};
use crate::{Figure, Frame, Hint, Ink, Key, Point, Scene, Span, View};

const HEIGHT: f64 = 240.0;
const WIDEST_SLOT: f64 = 110.0;

pub struct Ranking {
    pub items: Vec<Ranked>,
    /// The index of the item at the elbow.
    pub knee: usize,
    pub kept_title: &'static str,
    pub x_title: &'static str,
    pub y_title: &'static str,
}

pub struct Ranked {
    pub name: String,
    pub value: f64,
    pub kept: bool,
}

impl Ranking {
    /// Ranks count from 1.
    fn point(&self, index: usize) -> Point {
        (index as f64 + 1.0, self.items[index].value)
    }

    /// The line through both ends, and the drop from it to the item that is furthest off.
    fn draw_elbow(&self, scene: &mut Scene, frame: &Frame) {
        let (first, last, knee) = (self.point(0), self.point(self.items.len() - 1), self.point(self.knee));
        let chord =
            |rank: f64| frame.pixel((rank, Span(first.1, last.1).at(Span(first.0, last.0).fraction(rank))));
        let ends = vec![chord(frame.x.0 + 0.5), chord(frame.x.1 - 0.5)];
        scene.line(ends, scene.theme.colour(Ink::Text), 1.0, 1);
        if frame.x.contains(knee.0) {
            let (at, above) = (frame.pixel(knee), chord(knee.0));
            scene.rule(at, above, Ink::Text);
            scene.point(at, Ink::Text, 4.0, true);
            let x = (at.0 + 6.0).min(frame.across.1 - text_width("elbow"));
            scene.text("elbow", (x, at.1.min(above.1) - 12.0), Align::Start, Ink::Text);
        }
    }
}

impl Figure for Ranking {
    fn draw(&self, view: &View) -> Scene {
        let ranks = view.steps(Span(1.0, self.items.len() as f64));
        let shown = ranks.0 as usize - 1..ranks.1 as usize;
        let y = Span(0.0, Span::of([0.0, self.items[0].value]).1 * 1.1);
        let margin = TITLE_ROOM + tick_width(y, HEIGHT);
        let room = view.width - margin - 16.0;
        let slot = (room / shown.len() as f64).min(WIDEST_SLOT);
        let left = margin + (room - slot * shown.len() as f64) / 2.0;
        let frame = Frame {
            across: Span(left, left + slot * shown.len() as f64),
            up: Span(HEIGHT + 10.0, 10.0),
            x: Span(ranks.0 - 0.5, ranks.1 + 0.5),
            y,
        };

        let name_width = widest(self.items[shown.clone()].iter().map(|item| &item.name));
        let (named, upright) = (slot > FONT + 1.0, name_width > slot - 4.0);
        let below = if named && upright { name_width.min(120.0) + 10.0 } else { TICK_ROOM };
        let mut scene = Scene::new(view, frame.up.0 + below + TITLE_ROOM);
        frame.draw_y(&mut scene);
        // Kept items are drawn last and never thinner than a pixel, so that a few among thousands still show.
        for kept in [false, true] {
            let colour = scene.theme.colour(if kept { Ink::Accent } else { Ink::Faint });
            for index in shown.clone().filter(|&index| self.items[index].kept == kept) {
                let ((x, top), half) = (
                    frame.pixel(self.point(index)),
                    if slot > 4.0 { 0.38 * slot } else { (slot / 2.0).max(0.5) },
                );
                scene.rectangle((x - half, top), (x + half, frame.up.0), colour);
                match (named, upright) {
                    (true, true) => scene.upright_text(
                        &fitted(&self.items[index].name, 120.0),
                        (x, frame.up.0 + 7.0),
                        Align::End,
                        Ink::Text,
                    ),
                    (true, false) => {
                        scene.text(&self.items[index].name, (x, frame.up.0 + 12.0), Align::Middle, Ink::Text)
                    }
                    (false, _) => {}
                }
            }
        }
        if !named {
            frame.draw_x(&mut scene, true);
        }
        if self.items.len() > 2 {
            self.draw_elbow(&mut scene, &frame);
        }
        frame.title_x(&mut scene, self.x_title, below);
        scene.upright_text(
            self.y_title,
            (left - margin + LINE / 2.0, frame.up.middle()),
            Align::Middle,
            Ink::Muted,
        );
        scene.frames.push(frame);
        scene
    }

    fn hint(&self, _: &View, _: usize, frame: &Frame, at: Point) -> Option<Hint> {
        let index = (frame.value(at).0.round() as usize).checked_sub(1)?;
        let Ranked { name, value, kept } = self.items.get(index)?;
        let text = format!(
            "{}\n{}: {}\n{}",
            shortened(name, 40),
            self.y_title,
            number(*value),
            if *kept { "Kept" } else { "Dropped" }
        );
        Some(Hint { at: frame.pixel(self.point(index)), text, pick: None })
    }

    fn legend(&self) -> Vec<Key> {
        [(self.kept_title, Ink::Accent), ("Dropped", Ink::Faint)]
            .map(|(name, ink)| Key { shape: Shape::Block, ..Key::line(name, ink) })
            .into()
    }

    fn zooms(&self) -> bool {
        self.items.len() > 12
    }
}
