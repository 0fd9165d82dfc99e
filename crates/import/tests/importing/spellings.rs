use rand::RngExt;
use rand::seq::IndexedRandom;
use serilab_core::random;

use super::*;

fn continuous() -> String {
    let line = |row: usize| {
        format!(
            "2024-03-14 10:{:02}:{:02},{},{},{:.3}",
            row / 60,
            row % 60,
            ["Åsa", "Bø"][row / 60],
            ["gå", "löpa"][row / 30 % 2],
            wobble(row)
        )
    };
    table("time,subject,label,x", 120, line)
}

fn wide() -> String {
    table("subject,t0,t1,t2,label", 8, |row| {
        format!(
            "{},{:.3},{:.3},{:.3},{}",
            ["Åsa", "Bø"][row / 4],
            wobble(row),
            wobble(row + 1),
            wobble(row + 2),
            ["gå", "löpa"][row % 2]
        )
    })
}

fn long() -> String {
    table("case,time,x,label", 24, |row| {
        format!("{},{}.5,{:.3},{}", row / 6, row % 6, wobble(row), ["gå", "löpa"][row / 12])
    })
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    for clean in [continuous(), wide(), long()] {
        let (headings, rows) = clean.split_once('\n').unwrap();
        let texts = [
            clean.replace(',', ";").replace('.', ","),
            clean.replace(',', "\t"),
            clean.replace(',', ", "),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', ",\n\n"),
            format!("\u{feff}{}\n{rows},,,\n", headings.to_uppercase()),
            format!("Study 12, spring\nRate,50\n\n{clean}"),
            format!("sep=,\n# made by a logger\n# {clean}"),
            format!("{clean}Total,,\n"),
            clean.replace("2024-03-14 ", "14.03.2024 "),
            clean.replace("2024-03-14 ", "3/14/2024 "),
            clean.replace('å', "a\u{30a}"),
        ];
        let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let latin = clean.chars().map(|letter| letter as u8).collect();
        for bytes in texts.into_iter().map(String::into_bytes).chain([utf16, latin]) {
            let data = read(&bytes, &Choices::default()).map(|data| shown(&data));
            assert_eq!(data, Ok(shown(&guessed(&clean))), "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_fault_is_named_with_its_line_whatever_the_line_ends() {
    for (good, bad, cause) in [
        ("Bø,gå,", "Bø,gå,about ", "“x”"),
        ("Bø,gå,", "Bø,gå,1,", "a cell too many"),
        ("10:01:00", "ten", "not a time"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let error = read(
                format!("Title\n\n{}", continuous().replacen(good, bad, 1)).replace('\n', end),
                &Choices::default(),
            )
            .unwrap_err();
            assert!(error.line == Some(64) && error.problem.contains(cause), "{error}");
        }
    }
    let doubtful = table("time;x;label", 40, |row| format!("{row};{},{:03};a", 1 + row % 7, row * 37 % 1000));
    assert!(read(doubtful, &Choices::default()).unwrap_err().fix.contains("--decimal"));
}

#[test]
fn names_that_differ_only_in_case_are_pointed_out() {
    let data = guessed(wide().replacen("gå", "Gå", 1));
    assert!(data.notes.iter().any(|note| note.contains("“Gå” and “gå” count as two classes")));
}

#[test]
fn mangled_tables_never_panic() {
    let seeds = [continuous(), wide(), long(), long().replace("case", "dim_id"), long().replace(',', " ")];
    let mut refused = 0;
    for trial in 0..3_000 {
        let rng = &mut random(0, "mangle", trial);
        let mut bytes = seeds.choose(rng).unwrap().clone().into_bytes();
        bytes.truncate(rng.random_range(1..3 * bytes.len()));
        for _ in 0..rng.random_range(1..5) {
            let at = rng.random_range(0..=bytes.len());
            let end = (at + rng.random_range(0..3)).min(bytes.len());
            bytes.splice(at..end, b",;:\"\n\r #-.e90\xe9".choose(rng).filter(|_| rng.random()).copied());
        }
        let choices = if rng.random() { windows_of(rng.random_range(2..9), 0.5) } else { Choices::default() };
        refused += usize::from(read(&bytes, &choices).is_err());
    }
    assert!((300..2_700).contains(&refused), "{refused}");
}
