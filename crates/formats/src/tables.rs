//! Telling people's own tables and arrays from the files of the archives.

use crate::choices::Choices;
use crate::{Abilities, Input, Name, text, ucr};

pub const TEXTS: [&str; 5] = ["csv", "tsv", "txt", "dat", "tab"];
pub const WORKBOOKS: [&str; 4] = ["xlsx", "xlsm", "xls", "ods"];
pub const ARRAYS: [&str; 2] = ["npy", "npz"];
const HEAD_BYTES: u64 = 1 << 20;

/// Whether these files are for the import. If not, they are for [`crate::open`], which also reports any that
/// cannot be read.
pub fn are_tables(inputs: &[Input], choices: &Choices, Abilities { decode, unzip }: Abilities) -> bool {
    let extension = |input: &Input| Name::parse(&input.name).extension;
    let unzipped = |input: &Input| match extension(input).as_str() {
        "zip" => unzip(input).unwrap_or_default(),
        _ => vec![input.clone()],
    };
    let mut files: Vec<Input> = inputs.iter().flat_map(unzipped).collect();
    let any =
        |files: &[Input], kinds: &[&str]| files.iter().any(|file| kinds.contains(&extension(file).as_str()));
    if any(&files, &["ts", "arff"]) {
        return false;
    }
    let is_split = |file: &Input| Name::parse(&file.name).split.is_some();
    let has_splits = files.iter().any(is_split);
    files.retain(|file| is_split(file) || !has_splits);
    if any(&files, &WORKBOOKS) || any(&files, &ARRAYS) || any(&files, &["zip"]) {
        return true;
    }
    if files.len() > 1 {
        files.retain(|file| TEXTS.contains(&extension(file).as_str()) || is_split(file));
    }
    let are_recordings = files.len() > 2 || files.len() == 2 && files[0].name.contains('/');
    let is_table = |file: &Input| {
        let mut head = file.head(HEAD_BYTES).unwrap_or_default();
        if head.len() as u64 == HEAD_BYTES {
            head.truncate(head.iter().rposition(|byte| b"\n\r".contains(byte)).unwrap_or(head.len()));
        }
        decode(&head).map_or(true, |head| {
            let is_chosen = choices.needs_a_table() || !choices.roles.is_empty() || choices.like.is_some();
            text::refuse_binary(&head).is_ok()
                && text::first_tag(&head).is_none()
                && (is_chosen || !ucr::suits(&head))
        })
    };
    are_recordings && !has_splits || files.iter().take(2).any(is_table)
}
