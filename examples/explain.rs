//! From a raw recording to a validated model, its labels for a new one, and the reason for one of them.

use std::fmt::Write;

use serilab::explain::ExplainCase;
use serilab::formats::{Choices, Input};
use serilab::{Evaluate, Job, Problem, Recipe, Request, Result, Timeline, block_on, files};

/// Three people walk and then run. Only the wrist moves differently.
fn recording(people: std::ops::Range<u32>) -> Input {
    let mut text = "time,subject,label,hip,wrist\n".to_owned();
    for (person, row) in people.flat_map(|person| (0..800).map(move |row| (person, row))) {
        let ((label, pace), time) =
            (if row < 400 { ("walk", 5.0) } else { ("run", 14.0) }, f64::from(row) / 20.0);
        let [hip, wrist] = [3.0, pace].map(|pace| (time * (pace + 0.1 * f64::from(person))).sin());
        writeln!(text, "{time},s{person},{label},{hip:.3},{wrist:.3}").expect("a string takes any text");
    }
    Input::of_bytes("recording.csv", text)
}

fn main() -> Result<()> {
    let job = Job::new(0);
    let study = files::open("study", &[recording(0..3)], &Choices::default(), &job)?;
    let request = Evaluate { keep_model: true, ..Evaluate::new(Recipe::new("minirocket")) };
    let (evaluation, model) = block_on(request.after(&[], &study, &job))?;
    println!("{:.0}% right on {}", 100.0 * evaluation.scores.accuracy, evaluation.basis());

    let fresh = files::open("new", &[recording(3..4)], &model.card().choices(), &job)?.data;
    let predictions = block_on(model.predict(&fresh, &job))?;
    let segments = Timeline::new(&predictions, Timeline::DEFAULT_REACH).segments();
    segments.iter().for_each(|part| println!("{} from {} s to {} s", part.label, part.start, part.end));

    let problem = Problem { data: study.data, test: Some(fresh) };
    let reasons = block_on(ExplainCase { model: model.save(), case: 0 }.run(&problem, &job))?;
    println!("The first window was decided mostly by {}", reasons.shown[0].name);

    assert!(segments.iter().map(|part| &part.label).eq(["walk", "run"]) && reasons.shown[0].name == "wrist");
    Ok(())
}

#[test]
fn it_runs() -> Result<()> {
    main()
}
