use rand::RngExt;
use serilab_core::random;
use serilab_import::Live;

use super::*;

#[test]
fn windows_equal_a_plain_loop_and_cross_no_change_or_gap() {
    for seed in 0..100 {
        let rng = &mut random(seed, "windows", 0);
        let (steps, overlap) = (2 * rng.random_range(1..6), [0.0, 0.5][rng.random_range(0..2)]);
        let (mut text, mut expected) = ("time,subject,label,x,y\n".to_owned(), Vec::new());
        let (mut time, mut subject, mut class, mut count) = (0, 0, 0, 0);
        for bout in 0..rng.random_range(2..9) {
            match rng.random_range(0..4) {
                0 => subject += 1,
                1 => class = 1 - class,
                2 => time += 20,
                _ => time = -1_000 * (bout + 1),
            }
            let rows: Vec<usize> =
                (count..count + rng.random_range(if bout == 0 { 12 } else { 4 }..30)).collect();
            for &row in &rows {
                text += &format!("{time},s{subject},c{class},{row},{}\n", wobble(row));
                (time, count) = (time + 1, count + 1);
            }
            for window in rows.windows(steps).step_by((steps as f64 * (1.0 - overlap)) as usize) {
                let line = |value: &dyn Fn(usize) -> f32| {
                    window.iter().map(|&row| value(row).to_string()).collect::<Vec<_>>().join(" ")
                };
                expected.push(format!(
                    "c{class}/s{subject}: {} | {}",
                    line(&|row| row as f32),
                    line(&wobble)
                ));
            }
        }
        assert_eq!(shown(&read(&text, &windows_of(steps, overlap)).unwrap()), expected, "seed {seed}");
    }
}

#[test]
fn uneven_times_are_resampled_at_any_rate() {
    let rng = &mut random(0, "jitter", 0);
    let times: Vec<f64> = (0..2_000)
        .map(|row| (f64::from(row) + rng.random_range(0.0..0.7) * f64::from(row.min(1))) / 50.0)
        .collect();
    let text =
        table("time,x,label", times.len(), |row| format!("{},{},a", times[row], (2.0 * times[row]).sin()));
    for rate in [10.0, 50.0, 200.0] {
        let data = read(
            &text,
            &Choices { rate: Some(rate), window: Some(Length::Seconds(2.0)), ..Choices::default() },
        )
        .unwrap();
        assert_eq!((data.series().steps(0), data.len() / 2), (2 * rate as usize, 19));
        for (case, [start, _]) in data.origins().unwrap().spans.iter().enumerate() {
            for (step, &value) in data.series().channel(case, 0).iter().enumerate().skip(1) {
                let truth = (2.0 * (start + step as f64 / rate)).sin();
                assert!(
                    (f64::from(value) - truth).abs() < if rate < 25.0 { 0.04 } else { 0.001 },
                    "{rate} Hz, case {case}"
                );
            }
        }
    }
}

#[test]
fn a_rounded_or_slow_clock_leaves_the_values_as_they_are() {
    let clocks: [&dyn Fn(usize) -> String; 2] =
        [&|row| (1_700_000_000_000 + row * 1_000 / 128).to_string(), &|row| {
            format!("10:00:{:02}", (row + 50) / 128)
        }];
    for clock in clocks {
        let text = table("time,x,label", 1_280, |row| format!("{},{},a", clock(row), wobble(row)));
        let data = read(
            text,
            &Choices { window: Some(Length::Seconds(1.0)), overlap: Some(0.0), ..Choices::default() },
        )
        .unwrap();
        assert!(data.series().values().iter().copied().eq((0..1_280).map(wobble)) && data.len() == 10);
    }
}

#[test]
fn seconds_need_a_known_rate_and_a_window_must_fit() {
    let text = table("x,label", 100, |row| format!("{},{}", wobble(row), row / 50));
    let seconds = Choices { window: Some(Length::Seconds(2.0)), ..Choices::default() };
    assert!(read(&text, &seconds).unwrap_err().fix.contains("--rate"));
    assert_eq!(read(&text, &Choices { rate: Some(10.0), ..seconds }).unwrap().series().steps(0), 20);
    assert!(read(&text, &windows_of(51, 0.0)).unwrap_err().problem.contains("has 50"));
}

#[test]
fn rows_that_arrive_in_any_pieces_give_the_files_windows() {
    for seed in 0..120 {
        let rng = &mut random(seed, "live", 0);
        let (jitter, loss) = ([0.0, 0.6][seed as usize % 2], [0.0, 0.2][seed as usize / 2 % 2]);
        let train = table("time,x,label", 99, |row| format!("{},{},a", row as f64 / 20.0, wobble(row)));
        let like = Choices {
            like: read(train, &windows_of(10, [0.0, 0.5, 0.8][seed as usize % 3])).unwrap().reading,
            ..Choices::default()
        };
        let mut lines = vec!["Logger 3\n".to_owned(), "time,subject,x\n".to_owned()];
        for row in (0..200).filter(|row| !(70..90).contains(row)) {
            let time = (row as f64 + jitter * rng.random::<f64>()) / 20.0;
            lines.extend(
                (row % 2 == 0 || !rng.random_bool(loss))
                    .then(|| format!("{time},s{},{}\r\n", row / 150, wobble(row))),
            );
        }
        let (whole, mut live) = (read(lines.concat(), &like).unwrap(), Live::new("table.csv", like).unwrap());
        let mut pieces: Vec<Dataset> = lines
            .chunks(rng.random_range(1..30))
            .filter_map(|lines| live.push(lines.concat().as_bytes(), false).unwrap())
            .collect();
        pieces.extend(live.push(b"", true).unwrap());
        let numbers = |data: &Dataset| {
            let case = |case: usize| {
                data.series()
                    .case_values(case)
                    .iter()
                    .map(|&value| value.into())
                    .chain(data.origins().unwrap().spans[case])
            };
            (0..data.len()).flat_map(case).collect::<Vec<f64>>()
        };
        let (found, expected) = (pieces.iter().flat_map(numbers).collect::<Vec<_>>(), numbers(&whole));
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-2),
            "seed {seed}"
        );
    }
}
