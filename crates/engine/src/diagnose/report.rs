//! A diagnosis as one HTML file that needs nothing else.

use serde::{Deserialize, Serialize};
use serilab_analysis::pooled::closest;
use serilab_core::text::grouped;
use serilab_core::{Job, Result};
use serilab_plots::{Figure, Theme, View, svg, with_legend};

use super::{Align, Alignment, Diagnosis, Measure, Picture, Portraits, Portray, Relevance, RelevanceMap};
use crate::figures::{self, Distance};
use crate::html::{self, WIDTH, escaped, section, table};
use crate::{Problem, Request};

/// Fetches what the report's pictures need beyond the diagnosis.
#[derive(Serialize, Deserialize)]
pub struct Illustrate(Relevance, Portray, Align);

#[derive(Serialize, Deserialize)]
pub struct Illustrations(RelevanceMap, Portraits, Alignment);

impl Illustrate {
    pub fn new(Diagnosis { survey, pooled, .. }: &Diagnosis) -> Self {
        let top = |most: usize| survey.order.iter().copied().take(most).collect();
        Self(
            Relevance { channels: top(figures::MAP_CHANNELS), measure: Measure::FTest },
            Portray { channels: top(figures::PROTOTYPE_CHANNELS), prototype: survey.prototype },
            Align::new(pooled, closest(&pooled.dtw).0),
        )
    }
}

impl Request for Illustrate {
    const NAME: &'static str = "illustrate";
    type Reply = Illustrations;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Illustrations> {
        Ok(Illustrations(
            self.0.run(problem, job).await?,
            self.1.run(problem, job).await?,
            self.2.run(problem, job).await?,
        ))
    }
}

pub struct Report<'a> {
    pub title: &'a str,
    pub diagnosis: &'a Diagnosis,
    pub illustrations: Illustrations,
}

impl Report<'_> {
    pub fn html(&self) -> String {
        let (diagnosis, verdict) = (self.diagnosis, self.diagnosis.verdict());
        let findings = verdict.findings.iter().map(|finding| {
            let (anchor, title, _) = finding.picture.about();
            let setting = finding
                .setting
                .map(|(key, value)| format!(" <code>{key}={value}</code>"))
                .unwrap_or_default();
            format!(
                "<tr><th>{}</th><td>{}{setting} <a href=\"#{anchor}\">{title}</a></td></tr>",
                finding.topic,
                escaped(&finding.text)
            )
        });
        let settings = diagnosis.survey.settings.iter().map(|(key, value)| format!("{key}={value}"));
        let mut body = format!(
            "<p class=\"muted\">{} · Serilab {} · {}, seed={}</p>\
             <h2>{}</h2><table class=\"verdict\">{}</table>",
            escaped(&diagnosis.survey.files.join(" · ")),
            env!("CARGO_PKG_VERSION"),
            settings.collect::<Vec<_>>().join(", "),
            diagnosis.seed,
            verdict.difficulty.headline(),
            findings.collect::<String>(),
        );
        for (picture, figure) in self.figures() {
            let crowded = (picture == Picture::Prototypes)
                .then(|| figures::crowded_out(diagnosis.survey.classes.len()));
            let view = View { hidden: crowded.unwrap_or_default(), ..View::new(WIDTH, Theme::Light) };
            body += &section(
                picture.about(),
                &format!("{}{}", svg(&with_legend(&*figure, &view)), self.omitted(picture, &view)),
            );
        }
        body += &section(Picture::Summary.about(), &self.summary());
        html::document(self.title, &body)
    }

    /// Every picture of the report, as the Explore step first shows it.
    pub fn figures(&self) -> Vec<(Picture, Box<dyn Figure>)> {
        let (diagnosis, survey) = (self.diagnosis, &self.diagnosis.survey);
        let Illustrations(relevance, portraits, alignment) = &self.illustrations;
        let mut all: Vec<(Picture, Box<dyn Figure>)> = vec![
            (Picture::Relevance, Box::new(figures::relevance(survey, relevance))),
            (Picture::Prototypes, Box::new(figures::prototypes(survey, portraits))),
            (Picture::Ranking, Box::new(figures::ranking(survey))),
            (Picture::Map, Box::new(figures::case_map(diagnosis, diagnosis.telling_aspect()))),
            (
                Picture::Confusion,
                Box::new(figures::confusion(&survey.classes, &diagnosis.probes[0].confusion)),
            ),
            (Picture::Distances, Box::new(figures::distances(diagnosis, Distance::ChannelsApart))),
            (Picture::Alignment, Box::new(figures::alignment(survey, alignment))),
        ];
        if let Some(shift) = &diagnosis.shift {
            let classes =
                shift.classes_by_size().into_iter().take(figures::SHIFT_CLASSES).collect::<Vec<_>>();
            all.push((Picture::Shift, Box::new(figures::shift(diagnosis, portraits, &classes))));
        }
        all
    }

    /// Says so where a picture shows only some of the channels or classes.
    fn omitted(&self, picture: Picture, view: &View) -> String {
        let (channels, classes) = (self.diagnosis.survey.channels.len(), self.diagnosis.survey.classes.len());
        let parts = match picture {
            Picture::Relevance => vec![(figures::MAP_CHANNELS, channels, "most relevant channels")],
            Picture::Prototypes => vec![
                (figures::PROTOTYPE_CHANNELS, channels, "most relevant channels"),
                (classes - view.hidden.len(), classes, "classes"),
            ],
            Picture::Shift => vec![(figures::SHIFT_CLASSES, classes, "most shifted classes")],
            _ => Vec::new(),
        };
        let partial = parts.into_iter().filter(|(shown, all, _)| shown < all);
        partial
            .map(|(shown, all, what)| {
                format!("<p class=\"muted\">Shown: {shown} {what}, of {}.</p>", grouped(all))
            })
            .collect()
    }

    fn summary(&self) -> String {
        let (diagnosis, survey) = (self.diagnosis, &self.diagnosis.survey);
        let pairs = |pairs: Vec<(&str, String)>| {
            table(&[], pairs.into_iter().map(|(name, value)| vec![name.to_owned(), value]))
        };
        let classes = table(
            &Diagnosis::CLASS_HEADINGS,
            (0..survey.classes.len()).map(|class| diagnosis.class_row(class).to_vec()),
        );
        let rows = survey.order.iter().map(|&channel| diagnosis.channel_row(channel).to_vec());
        let channels = table(&Diagnosis::CHANNEL_HEADINGS, rows);
        let open = if survey.channels.len() <= figures::MAP_CHANNELS { " open" } else { "" };
        let notes: String = survey.notes.iter().map(|note| html::muted(note)).collect();
        format!(
            "<div class=\"pair\">{}{}</div>{classes}\
             <details{open}><summary>Channels</summary>{channels}</details>{notes}",
            pairs(survey.shape()),
            pairs(diagnosis.measures())
        )
    }
}
