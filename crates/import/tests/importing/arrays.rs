use super::files::zipped;
use super::*;

/// As NumPy's format description has it.
fn npy(kind: &str, fortran: bool, shape: &str, values: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{kind}', 'fortran_order': {}, 'shape': ({shape}), }}\n",
        if fortran { "True" } else { "False" }
    );
    [&b"\x93NUMPY\x01\0"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()]
        .concat()
        .into_iter()
        .chain(values)
        .collect()
}

fn counting(shape: &str, count: i16) -> Vec<u8> {
    npy(">i2", false, shape, (0..count).flat_map(i16::to_be_bytes))
}

#[test]
fn axes_order_and_labels_are_honoured() {
    let labels = npy("<U2", false, "2,", "upé\0".chars().flat_map(|letter| u32::from(letter).to_le_bytes()));
    let read = |values: Vec<u8>, choices: &Choices| {
        shown(&open(&[("set.npz", zipped(&[("X.npy", &values), ("y.npy", &labels)]))], choices).unwrap())
    };
    let plain = Choices::default();
    assert_eq!(read(counting("2, 2, 3", 12), &plain), ["up: 0 1 2 | 3 4 5", "é: 6 7 8 | 9 10 11"]);
    assert_eq!(read(counting("2, 3, 2", 12), &plain)[0], "up: 0 2 4 | 1 3 5");
    assert_eq!(
        read(counting("2, 3, 2", 12), &Choices { steps_first: Some(false), ..Choices::default() })[0],
        "up: 0 1 | 2 3 | 4 5"
    );
    assert_eq!(
        read(npy("<f8", true, "2, 3", (0..6).flat_map(|value| f64::from(value).to_le_bytes())), &plain),
        ["up: 0 2 4", "é: 1 3 5"]
    );
}

#[test]
fn a_folder_of_arrays_is_a_folder_of_recordings() {
    let files = ["run/1.npy", "run/2.npy", "sit/1.npy"].map(|name| (name, counting("3, 2", 6)));
    assert_eq!(shown(&open(&files, &Choices::default()).unwrap())[2], "sit: 0 2 4 | 1 3 5");
}

#[test]
fn a_pickle_a_false_size_and_too_few_labels_are_refused() {
    let refusal = |files: &[(&str, Vec<u8>)]| open(files, &Choices::default()).unwrap_err().to_string();
    assert!(refusal(&[("x.npy", npy("|O", false, "2,", [0; 16]))]).contains("pickle"));
    assert!(refusal(&[("x.npy", counting("99999, 99999", 4))]).contains("cut short"));
    assert!(
        refusal(&[("x.npy", counting("3, 4", 12)), ("y.npy", counting("2,", 2))])
            .starts_with("y.npy: its shape is [2]")
    );
}
