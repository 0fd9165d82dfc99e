//! What a diagnosis is laid out in.

use serde::Serialize;

/// The sections of the Explore step and of the report, in order.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    Relevance,
    Prototypes,
    Ranking,
    Map,
    Confusion,
    Distances,
    Alignment,
    Shift,
    Summary,
}

impl Picture {
    /// Its anchor, its heading, and how to read it.
    pub fn about(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Relevance => (
                "relevance",
                "Where the classes differ",
                "Each row is a channel, the most relevant first. The stronger the shade, the more the \
                 classes differ at that step.",
            ),
            Self::Prototypes => (
                "prototypes",
                "The typical case of each class",
                "Lines are class prototypes. Bands show one deviation around a mean, or else the middle \
                 half of the cases.",
            ),
            Self::Ranking => (
                "ranking",
                "Channel ranking",
                "The distance between class prototypes, summed over all pairs of classes. It is in the \
                 data’s own units, so a channel with large values ranks high.",
            ),
            Self::Map => (
                "map",
                "Map of the cases",
                "Similar cases lie close together (multidimensional scaling). Labels play no part in the \
                 layout.",
            ),
            Self::Confusion => (
                "confusion",
                "Likely mix-ups",
                "What the best simple rule answered for training cases that it had not seen.",
            ),
            Self::Distances => (
                "distances",
                "Distances between classes",
                "Between class means, after scaling every step of every channel. Small distances mark \
                 classes that look alike on average.",
            ),
            Self::Alignment => (
                "alignment",
                "How two classes line up",
                "Mean curves of two classes, with channels pooled. Thin lines join the moments that time \
                 warping (DTW) matches.",
            ),
            Self::Shift => (
                "shift",
                "Training against test",
                "The prototype of each class in both files. Where the two part, a model meets cases unlike \
                 those it learned from.",
            ),
            Self::Summary => (
                "summary",
                "In numbers",
                "The measures of the multichannel study, with each channel of each case as one row under \
                 that case’s class.",
            ),
        }
    }
}
