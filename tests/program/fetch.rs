//! `fetch` against a server on loopback that answers as Zenodo and the archive's site do.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::process::Output;

use serde_json::json;
use tempfile::TempDir;

const TS: &str = "@classLabel true a b\n@data\n1,2,3:a\n3,2,1:b\n";

fn reply(status: &str, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len())
            .as_bytes(),
        body,
    ]
    .concat()
}

/// Gives the address. `answer` gets that, the path, and how often the path was asked for before.
fn serve(answer: impl Fn(&str, &str, usize) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, mut asked) = (format!("http://{}", listener.local_addr().unwrap()), BTreeMap::new());
    let own = address.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let path = lines[0].split(' ').nth(1).unwrap();
            let times = asked.entry(path.to_owned()).and_modify(|times| *times += 1).or_insert(0);
            _ = stream.write_all(&answer(&own, path, *times));
        }
    });
    address
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Also gives every path in the folder afterwards.
fn fetch(folder: &TempDir, words: &[&str]) -> (Output, Vec<String>) {
    let mut command = crate::support::command(&[&"fetch", &"--data", &folder.path()]);
    let output = command.args(words).env("NO_PROXY", "*").env("no_proxy", "*").output().unwrap();
    let entries = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().flatten();
    (output, entries.map(|entry| entry.path().strip_prefix(folder).unwrap().display().to_string()).collect())
}

#[test]
fn a_record_is_fetched_through_busy_replies_and_broken_transfers_and_only_once() {
    let server = serve(|own, path, times| match (path, times) {
        ("/api/records/11206179", 0) => reply("429 Too Many Requests\r\nretry-after: 0", b""),
        ("/api/records/11206179", 1) => {
            let file = |key: &str| json!({ "key": key, "size": TS.len(), "links": { "self": format!("{own}/{key}/content") } });
            let files =
                ["BasicMotions_eq_TRAIN.ts", "BasicMotions_TRAIN.ts", "BasicMotions_TEST.ts"].map(file);
            reply("200 OK", json!({ "files": files }).to_string().as_bytes())
        }
        ("/BasicMotions_TRAIN.ts/content", 0) => reply("503 Service Unavailable", b""),
        // Cut at the end of a line, so that what arrived would parse.
        ("/BasicMotions_TEST.ts/content", 0) => {
            reply("200 OK", TS.as_bytes()).strip_suffix(b"3,2,1:b\n").unwrap().to_vec()
        }
        ("/BasicMotions_TRAIN.ts/content" | "/BasicMotions_TEST.ts/content", 1) => {
            reply("200 OK", TS.as_bytes())
        }
        _ => reply("404 Not Found", b""),
    });
    let folder = TempDir::new().unwrap();
    for outcome in ["Fetched 1 data set", "and 1 there already"] {
        let (output, paths) = fetch(&folder, &["basicmotions", "--zenodo", &server]);
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains(outcome),
            "{output:?}"
        );
        assert_eq!(
            paths,
            ["BasicMotions", "BasicMotions/BasicMotions_TEST.ts", "BasicMotions/BasicMotions_TRAIN.ts"]
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("BasicMotions/BasicMotions_TEST.ts")).unwrap(), TS);
}

#[test]
fn zips_stand_in_for_records_and_a_bad_one_leaves_nothing() {
    let server = serve(|_, path, _| match path {
        "/GunPoint.zip" => reply(
            "200 OK",
            &zip(&[
                ("../GunPoint/GunPoint_TRAIN.ts", TS),
                ("GunPoint/GunPoint_TEST.ts", TS),
                ("GunPoint.txt", "Prose."),
            ]),
        ),
        "/Beef.zip" => reply("200 OK", &zip(&[("Beef_TRAIN.ts", TS)])),
        "/Car.zip" => reply("200 OK", &zip(&[("Car_TRAIN.ts", TS), ("Car_TEST.ts", "@data\n1,x:a")])),
        "/Typo.zip" => reply("200 OK", b"<html>Welcome</html>"),
        _ => reply("404 Not Found", b""),
    });
    let (output, paths) = fetch(
        &TempDir::new().unwrap(),
        &["Beef,Car", "Typo", "Ham", "../up", "GunPoint", "--zenodo", &server, "--mirror", &server],
    );
    assert_eq!(paths, ["GunPoint", "GunPoint/GunPoint_TEST.ts", "GunPoint/GunPoint_TRAIN.ts"]);
    let message = String::from_utf8_lossy(&output.stderr);
    for cause in ["lacks a _TRAIN or a _TEST", "cannot be read", "is not a zip", "404", "is not the name of"]
    {
        assert!(!output.status.success() && message.contains(cause), "{message}");
    }
}
