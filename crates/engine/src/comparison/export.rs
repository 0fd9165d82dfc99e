//! A comparison as files.

use serilab_plots::{Theme, View, svg, with_legend};

use super::{Comparison, Plate};
use crate::sheet::markdown;
use crate::{Sheet, html};

const SMALL_WIDTH: f64 = 430.0;

impl Plate {
    pub fn svg(&self) -> String {
        svg(&with_legend(
            &*self.figure,
            &View::new(if self.small { SMALL_WIDTH } else { html::WIDTH }, Theme::Light),
        ))
    }
}

impl Comparison {
    fn sentences(&self) -> impl Iterator<Item = String> {
        self.summary().into_iter().chain(self.notes.iter().cloned())
    }

    /// One file with every table and figure.
    pub fn html(&self, title: &str, sheets: &[Sheet]) -> String {
        let sentences: String =
            self.sentences().map(|text| format!("<p>{}</p>", html::escaped(&text))).collect();
        let plates = self.plates();
        let figures = |small: bool| -> String {
            let plates = plates.iter().filter(|plate| plate.small == small);
            plates
                .map(|plate| html::section((&plate.name, &plate.title, &plate.caption), &plate.svg()))
                .collect()
        };
        let tables: String = sheets
            .iter()
            .map(|sheet| html::section((sheet.name, &sheet.title, &sheet.caption), &sheet.html()))
            .collect();
        let version = html::muted(concat!("Serilab ", env!("CARGO_PKG_VERSION")));
        html::document(
            title,
            &format!(
                "{version}{sentences}{}{tables}<div class=\"pair\">{}</div>",
                figures(false),
                figures(true)
            ),
        )
    }

    /// Names and contents: the report as HTML and Markdown, each table as CSV and LaTeX, and each figure as SVG.
    pub fn files(&self, title: &str, sheets: &[Sheet]) -> Vec<(String, String)> {
        let (mut files, mut parts) =
            (vec![("scores.csv".to_owned(), self.scores().csv())], vec![format!("# {}\n", markdown(title))]);
        parts.extend(self.sentences().map(|text| markdown(&text) + "\n"));
        for sheet in sheets {
            files.extend(
                [("csv", sheet.csv()), ("tex", sheet.latex())]
                    .map(|(extension, text)| (format!("{}.{extension}", sheet.name), text)),
            );
            parts.push(sheet.markdown());
        }
        for plate in self.plates() {
            parts.push(format!("![{}]({}.svg)\n", markdown(&plate.title), plate.name));
            files.push((format!("{}.svg", plate.name), plate.svg()));
        }
        files.extend([
            ("report.md".to_owned(), parts.join("\n")),
            ("report.html".to_owned(), self.html(title, sheets)),
        ]);
        files
    }
}
