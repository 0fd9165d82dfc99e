//! A data set as the page keeps it between visits.

use serde::{Deserialize, Serialize};
use serilab_core::{Dataset, Error, Labels, Origins, Reading, Result, Series, Tensors};

use crate::container::Container;

const CONTAINER: Container = Container { kind: "data set", version: 1 };

#[derive(Serialize, Deserialize)]
struct Header {
    name: String,
    notes: Vec<String>,
    channels: usize,
    channel_names: Option<Vec<String>>,
    labels: Labels,
    groups: Option<Labels>,
    #[serde(default)]
    origins: Option<Origins>,
    #[serde(default)]
    reading: Option<Reading>,
}

pub fn pack(data: &Dataset) -> Vec<u8> {
    let mut tensors = Tensors::default();
    data.series().save(&mut tensors);
    let header = Header {
        name: data.name.clone(),
        notes: data.notes.clone(),
        channels: data.series().channels(),
        channel_names: data.channel_names().map(<[String]>::to_vec),
        labels: data.labels().clone(),
        groups: data.groups().cloned(),
        origins: data.origins().cloned(),
        reading: data.reading.clone(),
    };
    CONTAINER.pack(&header, &tensors)
}

pub fn unpack(bytes: &[u8]) -> Result<Dataset> {
    let (header, mut tensors): (Header, _) = CONTAINER.unpack(bytes)?;
    let series = Series::load(&mut tensors, header.channels)?;
    let fits =
        header.groups.iter().chain([&header.labels]).all(|labels| labels.codes().len() == series.len())
            && header.origins.iter().all(|origins| origins.fit(series.len()))
            && header.channel_names.iter().all(|names| names.len() == series.channels());
    if !fits {
        return Err(Error::damaged("its labels do not match its cases"));
    }
    let mut data = Dataset::new(header.name, series, header.labels);
    (data.notes, data.reading) = (header.notes, header.reading);
    Ok(data.with_groups(header.groups).with_origins(header.origins).with_channel_names(header.channel_names))
}
