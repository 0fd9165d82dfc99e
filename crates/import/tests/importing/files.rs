use std::io::{Cursor, Write};

use serilab_core::ErrorKind;
use serilab_formats::{Abilities, Split, tables};

use super::*;

pub fn zipped<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn recordings<'a>(names: &[&'a str]) -> Vec<(&'a str, String)> {
    let text = |file: usize| table("time,x", 6, |row| format!("{row},{}", wobble(row + 7 * file)));
    names.iter().enumerate().map(|(file, &name)| (name, text(file))).collect()
}

fn tags(data: &Dataset) -> Vec<String> {
    shown(data).iter().map(|case| case.split(':').next().unwrap().to_owned()).collect()
}

#[test]
fn classes_and_subjects_come_from_folders_and_names() {
    for (names, expected) in [
        (["d/run/2.csv", "d/run/10.csv", "d/sit/1.CSV", "d/README.txt"], &["run", "run", "sit"][..]),
        (
            ["run01.csv", "run02.csv", "sit_down_1.csv", "sit_down_2.csv"],
            &["run", "run", "sit_down", "sit_down"],
        ),
        (["S1_run.csv", "S1_sit.csv", "S2_run.csv", "S2_sit.csv"], &["run/S1", "sit/S1", "run/S2", "sit/S2"]),
        (
            ["p1/run/a.csv", "p1/sit/a.csv", "p2/run/a.csv", "p2/sit/a.csv"],
            &["run/p1", "sit/p1", "run/p2", "sit/p2"],
        ),
    ] {
        let files = recordings(&names);
        assert_eq!(tags(&open(&files, &Choices::default()).unwrap()), expected);
        assert_eq!(tags(&open(&[("all.zip", zipped(&files))], &Choices::default()).unwrap()), expected);
    }
    let crossed = recordings(&["ann_run.csv", "ann_sit.csv", "bo_run.csv", "bo_sit.csv"]);
    assert!(open(&crossed, &Choices::default()).unwrap_err().fix.contains("--label"));
    assert_eq!(
        tags(&open(&crossed, &with_role("name 2", Role::Label)).unwrap()),
        ["run/ann", "sit/ann", "run/bo", "sit/bo"]
    );
}

#[test]
fn a_bad_file_is_named_and_left_out_only_on_request() {
    let mut files = recordings(&["run/1.csv", "run/2.csv", "sit/1.csv", "sit/2.csv"]);
    let good = shown(&open(&files, &Choices::default()).unwrap());
    files[0].1 += "6,oops\n7,1\n";
    let error = open(&files, &Choices::default()).unwrap_err();
    assert_eq!(
        (error.kind.clone(), error.place().unwrap().as_str()),
        (ErrorKind::BadFiles(1), "run/1.csv, line 8")
    );
    let data = open(&files, &Choices { skip_bad_files: true, ..Choices::default() }).unwrap();
    assert!(shown(&data) == good[1..] && data.notes.iter().any(|note| note.contains("run/1.csv")));
}

#[test]
fn the_sensors_of_a_phone_are_joined_by_time() {
    let sensor = |offset: usize| {
        table("time,seconds_elapsed,y,x", 4, |row| {
            format!(
                "{},{},{},{}",
                1_700_000_000_000_000_000 + 500_000_000 * (2 * row + offset),
                row,
                2 * row + offset,
                row * row
            )
        })
    };
    let recording = zipped(&[
        ("Accelerometer.csv", sensor(0)),
        ("Gyroscope.csv", sensor(1)),
        ("Metadata.csv", "version\n2".to_owned()),
    ]);
    let data = open(&[("run/a.zip", &recording), ("sit/b.zip", &recording)], &Choices::default()).unwrap();
    assert_eq!(
        data.channel_names().unwrap(),
        ["Accelerometer y", "Accelerometer x", "Gyroscope y", "Gyroscope x"]
    );
    assert_eq!(shown(&data)[1], "sit: 0 2 4 6 | 0 1 4 9 | NaN 2 4 6 | NaN 0.5 2.5 6.5");
}

#[test]
fn train_and_test_folders_are_splits() {
    let files =
        recordings(&["d/train/run/1.csv", "d/train/sit/1.csv", "d/test/run/1.csv", "d/test/sit/1.csv"]);
    let inputs: Vec<Input> = files.into_iter().map(|(name, text)| Input::of_bytes(name, text)).collect();
    let parts = serilab_import::open(&inputs, &Choices::default(), &Job::new(0)).unwrap();
    assert!(parts.iter().map(|part| part.split).eq([Some(Split::Train), Some(Split::Test)]));
    assert!(parts.iter().all(|part| part.set == "d" && tags(part.data.as_ref().unwrap()) == ["run", "sit"]));
}

#[test]
fn a_workbook_is_read_like_its_csv() {
    const SHEET: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let text = "Title\nlabel,t0,t1,t2\nup,1,2.5,3\ndown,3,oops,1";
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => format!("<c><v>{cell}</v></c>"),
        Err(_) => format!("<c t='inlineStr'><is><t>{cell}</t></is></c>"),
    };
    let book = |text: &str| {
        let rows: String = text
            .lines()
            .map(|line| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>()))
            .collect();
        zipped(&[
            (
                "_rels/.rels",
                format!(
                    "<Relationships><Relationship Id='r' Type='{LINKS}/officeDocument' Target='xl/workbook.xml'/></Relationships>"
                ),
            ),
            (
                "xl/workbook.xml",
                format!(
                    "<workbook xmlns='{SHEET}' xmlns:r='{LINKS}'><sheets><sheet name='A' sheetId='1' r:id='a'/></sheets></workbook>"
                ),
            ),
            (
                "xl/_rels/workbook.xml.rels",
                format!(
                    "<Relationships><Relationship Id='a' Type='{LINKS}/worksheet' Target='worksheets/a.xml'/></Relationships>"
                ),
            ),
            (
                "xl/worksheets/a.xml",
                format!("<worksheet xmlns='{SHEET}'><sheetData>{rows}</sheetData></worksheet>"),
            ),
        ])
    };
    let read = |text: &str| open(&[("book.xlsx", book(text))], &Choices::default());
    assert_eq!(shown(&read(&text.replace("oops", "2")).unwrap()), ["up: 1 2.5 3", "down: 3 2 1"]);
    assert_eq!(read(&format!("{text}\nup,1,2,3")).unwrap_err().place().unwrap(), "book.xlsx, line 4");
    assert!(open(&[("book.xlsx", "PK")], &Choices::default()).unwrap_err().problem.contains("workbook"));
}

#[test]
fn only_the_plain_tables_of_the_archives_bypass_the_import() {
    let is_table = |text: &str| {
        tables::are_tables(&[Input::of_bytes("a.csv", text)], &Choices::default(), Abilities::ALL)
    };
    assert!(!is_table("1,0.5,0.25,3\n2,0.1,0.7,2\n") && !is_table("@data\n1,2:a"));
    assert!(is_table("label,x,y\n1,0.5,0.25\n") && is_table("0.5,0.25,a\n0.1,0.7,b\n"));
    assert!(is_table(&table("", 30, |row| format!("1,2,{},{}", 20 * row, wobble(row)))));
}
