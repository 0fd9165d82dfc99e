//! Writing ARFF in the archives' layouts: flat for one channel, relational for more.

use serilab_core::{Dataset, Labels};

use super::tokens::escaped;
use crate::text::write_numbers;

pub fn write(title: &str, data: &Dataset) -> String {
    let series = data.series();
    let (relational, (_, steps)) = (series.channels() > 1, series.length_range());
    let tags: Vec<(&str, &Labels)> =
        data.groups().map(|groups| ("group", groups)).into_iter().chain([("class", data.labels())]).collect();

    let mut out = format!("@relation {}\n", escaped(title));
    out.extend(relational.then_some("@attribute series relational\n"));
    out.extend((0..steps).map(|step| format!("@attribute step{step} numeric\n")));
    out.extend(relational.then_some("@end series\n"));
    for (name, labels) in &tags {
        let values: Vec<_> = labels.names().iter().map(|value| escaped(value)).collect();
        let kind = if values.is_empty() { "string".to_owned() } else { format!("{{{}}}", values.join(",")) };
        out.push_str(&format!("@attribute {name} {kind}\n"));
    }
    out.push_str("@data\n");
    for case in 0..data.len() {
        out.extend(relational.then_some('\''));
        for channel in 0..series.channels() {
            out.extend((channel > 0).then_some("\\n"));
            write_numbers(&mut out, series.channel(case, channel), steps);
        }
        out.extend(relational.then_some('\''));
        for (_, labels) in &tags {
            out.push(',');
            out.push_str(&labels.name(case).map_or("?".into(), escaped));
        }
        out.push('\n');
    }
    out
}
