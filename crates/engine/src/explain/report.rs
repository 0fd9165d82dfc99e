//! An explanation as one HTML file.

use std::sync::Arc;

use serilab_plots::{Figure, Theme, View, svg, with_legend};

use crate::ModelCard;
use crate::html::{self, WIDTH};

/// A picture with the words that go with it, for the page and the report alike.
#[derive(Clone)]
pub struct Exhibit {
    pub title: String,
    pub caption: String,
    pub figure: Arc<dyn Figure>,
}

pub fn report(title: &str, card: &ModelCard, exhibits: &[Exhibit]) -> String {
    let facts = card.facts().into_iter().map(|(name, value)| vec![name.to_owned(), value]);
    let section = |(index, Exhibit { title, caption, figure }): (usize, &Exhibit)| {
        let picture = svg(&with_legend(&**figure, &View::new(WIDTH, Theme::Light)));
        html::section((&format!("picture-{index}"), title, caption), &picture)
    };
    html::document(
        title,
        &format!(
            "{}{}",
            html::table(&[], facts),
            exhibits.iter().enumerate().map(section).collect::<String>()
        ),
    )
}
