//! Cases together with what is known about them.

use std::sync::Arc;

use crate::{Labels, Origins, Reading, Series};

/// The cases of one file or split. Cloning shares the values.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// The file or other source, as messages name it.
    pub name: String,
    /// What the reader skipped, joined or doubted, as sentences for the user.
    pub notes: Vec<String>,
    /// How it was made from a table or an array, if it was.
    pub reading: Option<Reading>,
    series: Arc<Series>,
    labels: Labels,
    groups: Option<Labels>,
    origins: Option<Origins>,
    channel_names: Option<Vec<String>>,
}

impl Dataset {
    /// # Panics
    /// If there is not one entry in `labels` per case.
    pub fn new(name: impl Into<String>, series: Series, labels: Labels) -> Self {
        assert_eq!(series.len(), labels.codes().len(), "one label entry per case");
        let series = Arc::new(series);
        Self {
            name: name.into(),
            notes: Vec::new(),
            reading: None,
            series,
            labels,
            groups: None,
            origins: None,
            channel_names: None,
        }
    }

    /// Cases of one group (a subject, a recording) are always held out together.
    ///
    /// # Panics
    /// If there is not one entry in `groups` per case.
    #[must_use]
    pub fn with_groups(mut self, groups: Option<Labels>) -> Self {
        assert!(groups.iter().all(|groups| groups.codes().len() == self.len()), "one group entry per case");
        self.groups = groups;
        self
    }

    /// # Panics
    /// If there is not one entry in `origins` per case.
    #[must_use]
    pub fn with_origins(mut self, origins: Option<Origins>) -> Self {
        assert!(origins.iter().all(|origins| origins.fit(self.len())), "one origin per case");
        self.origins = origins;
        self
    }

    /// # Panics
    /// If there is not one name per channel.
    #[must_use]
    pub fn with_channel_names(mut self, names: Option<Vec<String>>) -> Self {
        assert!(names.iter().all(|names| names.len() == self.series.channels()), "one name per channel");
        self.channel_names = names;
        self
    }

    /// The number of cases.
    pub fn len(&self) -> usize {
        self.series.len()
    }

    pub fn is_empty(&self) -> bool {
        self.series.is_empty()
    }

    pub fn series(&self) -> &Arc<Series> {
        &self.series
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn groups(&self) -> Option<&Labels> {
        self.groups.as_ref()
    }

    pub fn origins(&self) -> Option<&Origins> {
        self.origins.as_ref()
    }

    /// Whether its cases were cut from longer recordings.
    pub fn is_windowed(&self) -> bool {
        self.reading.as_ref().is_some_and(|reading| reading.window.is_some())
    }

    /// The names that the source gave its channels, if it gave any.
    pub fn channel_names(&self) -> Option<&[String]> {
        self.channel_names.as_deref()
    }

    /// What to call a channel on screen.
    pub fn channel_title(&self, channel: usize) -> String {
        self.channel_names().map_or_else(|| format!("channel {channel}"), |names| names[channel].clone())
    }

    /// A copy of these cases, in this order.
    pub fn select(&self, cases: &[usize]) -> Self {
        Self {
            series: Arc::new(self.series.select(cases)),
            labels: self.labels.select(cases),
            groups: self.groups().map(|groups| groups.select(cases)),
            origins: self.origins().map(|origins| origins.select(cases)),
            ..self.clone()
        }
    }

    /// A copy of these channels, in this order.
    pub fn select_channels(&self, channels: &[usize]) -> Self {
        let names = self
            .channel_names()
            .map(|names| channels.iter().map(|&channel| names[channel].clone()).collect());
        Self { series: Arc::new(self.series.select_channels(channels)), channel_names: names, ..self.clone() }
    }

    /// The cases that have a label.
    pub fn labelled(&self) -> Self {
        let cases = self.labels.labelled();
        if cases.len() == self.len() { self.clone() } else { self.select(&cases) }
    }
}
