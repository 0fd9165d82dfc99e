//! Painting a scene with plotters.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::scene::{Align, FONT, Mark};
use crate::{Colour, Ink, Point, Scene};

const FAMILY: &str = "Inter, system-ui, Helvetica, Arial, sans-serif";
/// The dash and the gap of each line pattern after the solid one.
const DASHES: [(f64, f64); 3] = [(7.0, 3.0), (2.0, 2.0), (12.0, 6.0)];

/// Paints at `scale` device pixels per CSS pixel, since plotters knows only whole pixels.
pub fn paint<B: DrawingBackend>(
    scene: &Scene,
    backend: B,
    scale: f64,
) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
    paint_on(scene, &backend.into_drawing_area(), scale, 1.0)
}

/// A complete SVG document, of the scene's size.
pub fn svg(scene: &Scene) -> String {
    const SCALE: f64 = 10.0;
    // plotters-svg divides font sizes by this.
    const FONT_FACTOR: f64 = 1.24;
    let size = ((scene.width * SCALE) as u32, (scene.height * SCALE) as u32);
    let mut document = String::new();
    let area = SVGBackend::with_string(&mut document, size).into_drawing_area();
    paint_on(scene, &area, SCALE, FONT_FACTOR).expect("a string takes any text");
    drop(area);
    // Smoothed edges would show as seams between the cells of a heatmap. Text is escaped, so this finds only tags.
    let document = document.replace("<rect ", "<rect shape-rendering=\"crispEdges\" ");
    let (large, actual) =
        (format!("width=\"{}\" height=\"{}\"", size.0, size.1), (scene.width, scene.height));
    document.replacen(
        &large,
        &format!("width=\"{:.0}\" height=\"{:.0}\" stroke-linejoin=\"round\"", actual.0, actual.1),
        1,
    )
}

fn paint_on<B: DrawingBackend>(
    scene: &Scene,
    area: &DrawingArea<B, Shift>,
    scale: f64,
    font_factor: f64,
) -> Result<(), DrawingAreaErrorKind<B::ErrorType>> {
    let pixel = |&(x, y): &Point| ((x * scale).round() as i32, (y * scale).round() as i32);
    let pixels = |points: &[Point]| points.iter().map(pixel).collect::<Vec<_>>();
    let length = |length: f64| (length * scale).round().max(1.0) as u32;
    let rgba = |Colour(rgb, opacity): Colour| {
        let [_, red, green, blue] = rgb.to_be_bytes();
        RGBAColor(red, green, blue, opacity)
    };
    area.fill(&rgba(scene.theme.colour(Ink::Paper)))?;
    for mark in &scene.marks {
        match mark {
            Mark::Line { points, colour, width, pattern } => {
                let (points, style) = (pixels(points), rgba(*colour).stroke_width(length(*width)));
                match pattern.checked_sub(1).map(|index| DASHES[index]) {
                    Some((dash, gap)) => {
                        area.draw(&DashedPathElement::new(points, length(dash), length(gap), style))?
                    }
                    None => area.draw(&PathElement::new(points, style))?,
                }
            }
            Mark::Area { points, colour } => {
                area.draw(&Polygon::new(pixels(points), rgba(*colour).filled()))?
            }
            Mark::Rectangle { from, to, colour } => {
                area.draw(&Rectangle::new([pixel(from), pixel(to)], rgba(*colour).filled()))?;
            }
            Mark::Text(text) => {
                let side = match text.align {
                    Align::Start => HPos::Left,
                    Align::Middle => HPos::Center,
                    Align::End => HPos::Right,
                };
                let turn = if text.upright { FontTransform::Rotate270 } else { FontTransform::None };
                let font = (FAMILY, FONT * scale * font_factor).into_font().transform(turn);
                let colour = rgba(text.colour);
                area.draw_text(
                    &text.text,
                    &font.color(&colour).pos(Pos::new(side, VPos::Center)),
                    pixel(&text.at),
                )?;
            }
        }
    }
    area.present()
}
