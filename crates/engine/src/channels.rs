//! Matching a file's channels to those of the training data.

use serilab_core::text::{count, key, listed, quoted};
use serilab_core::{Dataset, Error, Result};

/// `data` with the training channels in their order: by name where both sides have names.
pub(crate) fn matched(channels: usize, names: Option<&[String]>, data: &Dataset) -> Result<Dataset> {
    let found = data.series().channels();
    let problem = match names.zip(data.channel_names()) {
        Some((trained, given)) if trained != given => {
            let given: Vec<String> = given.iter().map(|name| key(name)).collect();
            let place = |name: &String| {
                let wanted = key(name);
                given.iter().position(|own| *own == wanted)
            };
            match trained.iter().map(place).collect::<Option<Vec<_>>>() {
                Some(order) => return Ok(data.select_channels(&order)),
                None => {
                    let missing = trained.iter().filter(|name| place(name).is_none());
                    format!("it has no channel named {}", listed(missing.map(|name| quoted(name))))
                }
            }
        }
        _ if found == channels => return Ok(data.clone()),
        _ => format!("it has {}, but the training data has {channels}", count(found, "channel")),
    };
    Err(Error::new(problem, "Use a file with the same channels as the training data.").in_file(&data.name))
}
