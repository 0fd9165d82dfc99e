//! What the names of columns, files and folders say.

/// Each list of lists runs from the surest names to the least sure.
pub const LABELS: [&[&str]; 3] = [
    &["label", "lable", "class", "target", "klasse", "classe", "clase"],
    &[
        "activity",
        "gesture",
        "exercise",
        "diagnosis",
        "emotion",
        "outcome",
        "action",
        "behaviour",
        "behavior",
        "movement",
        "gt",
    ],
    &["condition", "category", "state", "stage", "task", "status", "mode"],
];
pub const GROUPS: [&[&str]; 2] = [&serilab_formats::SUBJECT_NAMES, &["group", "name", "who"]];
pub const CASES: [&str; 17] = [
    "case",
    "set",
    "trial",
    "recording",
    "record",
    "session",
    "series",
    "segment",
    "sequence",
    "rep",
    "repetition",
    "run",
    "file",
    "instance",
    "window",
    "sample",
    "epoch",
];
pub const TIMES: [&str; 14] = [
    "time",
    "timestep",
    "timepoint",
    "readingid",
    "step",
    "timestamp",
    "datetime",
    "seconds",
    "secondselapsed",
    "millis",
    "zeit",
    "temps",
    "tiempo",
    "tijd",
];
/// These name a time only if the column runs like one.
pub const MAYBE_TIMES: [&str; 8] = ["t", "ts", "date", "epoch", "elapsed", "ms", "sample", "frame"];
pub const COUNTERS: [&str; 9] = ["id", "index", "idx", "row", "no", "nr", "counter", "unnamed0", "fold"];
pub const REMARKS: [&str; 7] = ["note", "comment", "remark", "marker", "event", "annotation", "split"];
pub const CHANNEL_NAMES: [&str; 7] = ["dim", "dimension", "channel", "variable", "axis", "sensor", "signal"];
/// What stands before the number in the headings of steps, and of channels.
pub const STEP_STEMS: [&str; 5] = ["t", "step", "time", "att", "sample"];
pub const CHANNEL_STEMS: [&str; 10] =
    ["ch", "chan", "channel", "eeg", "emg", "sensor", "electrode", "lead", "acc", "dim"];
/// The files in which phone apps save one sensor each.
pub const SENSORS: [&str; 10] = [
    "accelerometer",
    "gyroscope",
    "gravity",
    "orientation",
    "magnetometer",
    "barometer",
    "linearacceleration",
    "linearaccelerometer",
    "totalacceleration",
    "compass",
];
pub const SIDE_FILES: [&str; 7] =
    ["readme", "license", "licence", "metadata", "meta", "annotation", "__macosx"];

/// The runs of letters and digits, in lower case.
pub fn split(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether a heading is one of these words, give or take a unit in brackets, a plural and an ending such as `id`.
pub fn is_one_of(heading: &str, words: &[&str]) -> bool {
    const ENDINGS: [&str; 12] =
        ["", "s", "es", "id", "no", "nr", "num", "number", "name", "code", "index", "type"];
    let whole = split(heading.split(['(', '[']).next().unwrap_or(heading)).concat();
    words.iter().any(|word| whole.strip_prefix(word).is_some_and(|ending| ENDINGS.contains(&ending)))
}

pub fn mentions(heading: &str, words: &[&str]) -> bool {
    split(heading).iter().any(|own| words.contains(&own.as_str()))
}

/// Whether a row with this cell is likely to be the headings.
pub fn names_a_role(cell: &str) -> bool {
    [LABELS[0], LABELS[1], GROUPS[0], &TIMES, &COUNTERS[..2], &["case"]]
        .iter()
        .any(|words| is_one_of(cell, words))
}

/// Such as `S01`, `sub-3` or `participant 12`.
pub fn names_a_subject(text: &str) -> bool {
    let (stem, number) = numbered(text);
    number.is_some() && (["s", "p"].contains(&stem.as_str()) || GROUPS[0].contains(&stem.as_str()))
}

/// `acc_x_12` as `acc_x` and 12.
pub fn numbered(name: &str) -> (String, Option<f64>) {
    if let Some(number) = name.parse().ok().filter(|number: &f64| number.is_finite()) {
        return (String::new(), Some(number));
    }
    let name = name.trim_end_matches([']', ')']);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.trim_end_matches(|c: char| !c.is_alphanumeric()).to_lowercase(), name[stem.len()..].parse().ok())
}

/// Sorts `a2` before `a10`.
pub fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}
