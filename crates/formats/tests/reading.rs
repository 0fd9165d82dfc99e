//! Each format on the smallest files that show its rules.

use std::io::{Cursor, Write};

use rand::RngExt;
use rand::seq::IndexedRandom;
use serilab_core::{Dataset, Error, ErrorKind, Labels, Series, random};
use serilab_formats::{Columns, File, Format, Split, open, read, stored};

fn parse(text: impl AsRef<[u8]>) -> Dataset {
    read("file", text.as_ref(), &Columns::default()).unwrap()
}

fn refusal(text: &str) -> Error {
    read("file", text.as_bytes(), &Columns::default()).unwrap_err()
}

/// Such as `1,?:3,4=walk 5:6=`.
fn shown(data: &Dataset) -> String {
    let value = |value: &f32| if value.is_nan() { "?".to_owned() } else { value.to_string() };
    let case = |case| {
        let channel =
            |channel| data.series().channel(case, channel).iter().map(value).collect::<Vec<_>>().join(",");
        let channels: Vec<_> = (0..data.series().channels()).map(channel).collect();
        format!("{}={}", channels.join(":"), data.labels().name(case).unwrap_or(""))
    };
    (0..data.len()).map(case).collect::<Vec<_>>().join(" ")
}

const FLAT: &str = "@relation r\n@attribute a numeric\n@attribute b REAL\n@attribute c {x,'y z'}\n@data\n";
const NESTED: &str =
    "@relation r\n@attribute s relational\n@attribute a numeric\n@attribute b numeric\n@end s\n";

#[test]
fn ts_keeps_gaps_lengths_and_odd_labels() {
    let data = parse("% note\n@ClassLabel TRUE\n@DATA\n 1, NaN ,3:4,?,6:Banana?\n\n1e1,?,?:-2,?,nan: #1 %\n");
    assert_eq!(shown(&data), "1,?,3:4,?,6=Banana? 10:-2=#1 %");
}

#[test]
fn ts_is_unlabelled_in_every_spelling() {
    for tag in ["@classLabel false", "@class_label false", "@targetlabel false", "@problemName p"] {
        assert_eq!(shown(&parse(format!("{tag}\n@data\n1,2:3,4:\n5,6:7,8\n"))), "1,2:3,4= 5,6:7,8=", "{tag}");
    }
}

#[test]
fn ts_timestamps_keep_their_order_and_warn_when_uneven() {
    let even =
        parse("@classLabel true a\n@data\n(2031-05-06 07:08:59,-1e1),(2031-05-06 07:09:00,2):(0,3),(1,?):a");
    assert_eq!((shown(&even).as_str(), even.notes.len()), ("-10,2:3,?=a", 0));
    let uneven = parse("@classLabel true a\n@data\n(0,1),(1,2),(5,3):a");
    assert!(uneven.notes[0].contains("unevenly"));
}

#[test]
fn ts_rows_overrule_the_header_with_a_note() {
    let header = "@univariate true\n@missing false\n@equalLength true\n@classLabel true a\n@data\n";
    assert_eq!(parse(format!("{header}1,?,3:1,2,3:a\n1:2:b")).notes.len(), 4);
}

#[test]
fn bad_input_is_refused_with_its_line_and_cause() {
    let ts = |rows| format!("#c\r\n@classLabel true a\r\n@data\r\n\r\n{rows}");
    for (text, line, cause) in [
        (ts("1,2x:a"), 5, "not a number"),
        (ts("1,inf:a"), 5, "infinite"),
        (ts("1,1e39:a"), 5, "too large"),
        (ts("1,,2:a"), 5, "empty"),
        (ts("?,?:a"), 5, "no values"),
        (ts("1,2"), 5, "no label"),
        (ts("1,2:3,4"), 5, "no label"),
        (ts("(0,1):(0,2)"), 5, "no label"),
        (ts("1,2:3:a"), 5, "channel 1 has 1 value"),
        (ts("1:2:a\n1:a"), 6, "1 channel"),
        (ts("(0,1),(1:a"), 5, "pair"),
        ("@dimension 2\n@classLabel true\n@data\n1:a".into(), 4, "2 were expected"),
        ("@targetLabel true\n@data\n1:0.5".into(), 1, "regression"),
        ("@classLabel true\n1,2:a".into(), 2, "@data"),
        (format!("{FLAT}1,2,w"), 6, "declared values"),
        (format!("{FLAT}1,x"), 6, "fewer"),
        (format!("{FLAT}1,2,x,4"), 6, "more"),
        (format!("{FLAT}1,2,'y z"), 6, "never closed"),
        (format!("{FLAT}{{1 2,0 1}}"), 6, "sparse"),
        (format!("{NESTED}@data\n'1,2\\n3'"), 7, "channel 1"),
        ("1\t2\t3\n1\t2\tx".into(), 2, "not a number"),
        ("1\t1,234\t5\n2\t2,500\t6".into(), 1, "thousands"),
        ("1\t(2)\t(3)\n1\t2\t3".into(), 1, "“(2)” is not a number"),
        ("0,1,2,3,4\n7,7,7,7,1".into(), 1, "does not seem to hold classes"),
        ("time,x,y\n1,2,3\n2,3,4".into(), 1, "does not seem to hold classes"),
    ] {
        let error = refusal(&text);
        assert_eq!((error.file.as_deref(), error.line), (Some("file"), Some(line)), "{text}: {error}");
        assert!(error.problem.contains(cause) && !error.fix.is_empty(), "{text}: {error}");
    }
    assert!(refusal("").problem.contains("no cases"));
    assert!(refusal("0.1,2,a1\n").to_string().contains("number"));
    assert!(refusal("0.1,2,1\n0.7,3,2").problem.contains("unlike classes"));
}

#[test]
fn arff_reads_dense_sparse_and_weighted_rows() {
    let data = parse(format!("{FLAT}1,2,x, % note\n3\t4 \"y z\",{{2}}\n{{1 5}}\n{{0 ?,1 6,2 'y z'}}\n7,8,?"));
    assert_eq!(shown(&data), "1,2=x 3,4=y z 0,5=x ?,6=y z 7,8=");
}

#[test]
fn arff_relational_rows_are_channels_and_subjects_are_groups() {
    let header =
        format!("{NESTED}@attribute Subject string\n@attribute age numeric\n@attribute c {{x}}\n@data\n");
    let data = parse(format!("{header}'1,2\\n3,4\\n',ann,30,x\n\"5,?\\n6,?\",bo,40,x"));
    assert_eq!(shown(&data), "1,2:3,4=x 5:6=x");
    assert_eq!(data.groups().unwrap().names(), ["ann", "bo"]);
}

#[test]
fn a_numeric_last_attribute_waits_for_the_user() {
    let text = "@relation r\n@attribute a numeric\n@attribute t numeric\n@data\n5,1.0";
    assert_eq!(refusal(text).kind, ErrorKind::UnclearLabel("t".into()));
    for (label, expected) in [("T", "5=1"), ("none", "5,1=")] {
        let columns = Columns { label: Some(label.into()), group: None };
        assert_eq!(shown(&read("file", text.as_bytes(), &columns).unwrap()), expected);
    }
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16 =
        "\u{feff}1\t0.5\t?\t2\n-1\t3\t4".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(shown(&parse(utf16)), "0.5,?,2=1 3,4=-1");
    for text in [
        "1\t0.5\tNaN\t2\n-1\t3\t4\tNaN\n",
        "\u{feff}1,0.5,,2\r\n,,,\r\n-1,3,4,\r\n",
        "   1.0000000e+00   5.0e-01  nan  2 \n  -1.0000000e+00   3   4  NaN",
        "```\n1\t0.5\tNA\t2\n-1\t3\t4\n```",
        "1;0,5;?;2\r-1;3;4",
        "1 0,5 ? 2,0\n-1 3,0 4,0",
        "Trial of 3 May 2031\n\nLabel\tt0\tt1\tt2\n1\t0.5\t\t2\n-1\t3\t4\t",
        "# 2 cases\n\"1\",\"0.5\",\"\",\"2\"\n\"-1\",\"3\",\"4\",\"\"",
    ] {
        assert_eq!(shown(&parse(text)), "0.5,?,2=1 3,4=-1", "{text}");
    }
}

fn file(name: &str, text: impl Into<Vec<u8>>) -> File {
    File { name: name.into(), bytes: text.into() }
}

#[test]
fn dimensions_join_in_numeric_order() {
    let dimension = |number, row| file(&format!("SetDimension{number}_TRAIN.arff"), format!("{FLAT}{row}"));
    let joined = |files: &[File]| open(files, &Columns::default()).remove(0).data;
    assert_eq!(shown(&joined(&[dimension(10, "3,?,x"), dimension(9, "1,2,x")]).unwrap()), "1,2:3,?=x");
    assert!(
        joined(&[dimension(1, "1,2,x"), dimension(2, "1,2,'y z'")]).unwrap_err().problem.contains("label")
    );
    assert!(
        joined(&[dimension(1, "1,2,x"), dimension(3, "1,2,x")]).unwrap_err().problem.contains("dimension 2")
    );
}

#[test]
fn a_zip_gives_each_split_once_and_a_bad_file_spares_the_rest() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("Set/Set.txt", "Prose."),
        ("Set/Set_TRAIN.txt", "1 9 9"),
        ("Set/Set_TRAIN.ts", "@classLabel true\n@data\n1,2:a"),
        ("__MACOSX/Set/._Set_TRAIN.ts", "\0"),
        ("Set/Set_TEST.tsv", "a\t3\t4"),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let bytes = zip.finish().unwrap().into_inner();
    let parts = open(&[file("cut.zip", &bytes[..60]), file("Set.zip", bytes)], &Columns::default());
    let found: Vec<_> = parts
        .iter()
        .map(|part| (part.set.as_str(), part.split, part.data.as_ref().map(shown).ok()))
        .collect();
    let expected = [
        ("cut", None, None),
        ("Set", Some(Split::Train), Some("1,2=a".into())),
        ("Set", Some(Split::Test), Some("3,4=a".into())),
    ];
    assert_eq!(found, expected);
}

#[test]
fn what_is_written_reads_back_exactly() {
    for trial in 0..200 {
        let mut rng = random(1, "round trip", trial);
        let (channels, labelled) = (rng.random_range(1..4), rng.random_bool(0.8));
        let (mut series, mut labels) = (Series::new(channels), Vec::new());
        for _ in 0..rng.random_range(1..6) {
            let mut values: Vec<f32> = (0..channels * rng.random_range(1..6))
                .map(|_| f32::from_bits(rng.random()))
                .map(|value| if value.is_finite() && value.to_bits() % 5 > 0 { value } else { f32::NAN })
                .collect();
            *values.last_mut().unwrap() = 1.5;
            series.push(&values);
            labels.push(
                ["a", "A", "?", "1.0", "won't, 5%", "{é}", "b\\n"].choose(&mut rng).filter(|_| labelled),
            );
        }
        let data = Dataset::new("my set.ts", series, Labels::new(labels));
        for format in [Format::Ts, Format::Arff] {
            let back = parse(format.write(&data).unwrap());
            assert_eq!((shown(&back), back.notes), (shown(&data), vec![]), "{format:?}");
        }
        assert_eq!(shown(&stored::unpack(&stored::pack(&data)).unwrap()), shown(&data));
    }
}

#[test]
fn ts_refuses_labels_that_it_cannot_hold() {
    let data = Dataset::new("d", Series::from_fn([1, 1, 1], |_, _, _| 0.0), Labels::new([Some("12:30")]));
    assert!(Format::Ts.write(&data).unwrap_err().fix.contains("arff"));
}

#[test]
fn mangled_files_never_panic() {
    let seeds = [
        "@dimensions 2\n@classLabel true a\n@data\n(0,1),(1,é):(0,3),(1,?):a\n1,2:3,4:a".to_owned(),
        format!("{FLAT}1,2,x\n{{0 ?,1 6,2 'y z'}},{{2}}"),
        format!("{NESTED}@data\n'1,2\\n3,4\\é'"),
        "title\n\"1\";0,5;2\n2;1;3\n".to_owned(),
    ];
    let mut refused = 0;
    for trial in 0..20_000 {
        let mut rng = random(2, "mangle", trial);
        let mut bytes = seeds.choose(&mut rng).unwrap().clone().into_bytes();
        for _ in 0..rng.random_range(1..4) {
            let at = rng.random_range(0..bytes.len());
            bytes.splice(
                at..at + rng.random_range(0..2),
                b",:(){}'\"\\?\n @0\xe9".choose(&mut rng).filter(|_| rng.random()).copied(),
            );
        }
        refused += usize::from(read("file", &bytes, &Columns::default()).is_err());
    }
    assert!((1_000..19_000).contains(&refused));
}
