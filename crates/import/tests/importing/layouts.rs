use serilab_core::Layout;

use super::*;

#[test]
fn a_wide_table_has_a_channel_per_stem_and_no_identifiers() {
    let text = "id,Subject,y_1,y_0,y_2,x_0,x_1,x_2,Class\n7,ann,5,4,6,1,2,3,up\n8,bo,1,1,,2,2,,down\n";
    let data = read(text, &Choices { layout: Some(Layout::Wide), ..Choices::default() }).unwrap();
    assert_eq!(shown(&data), ["up/ann: 4 5 6 | 1 2 3", "down/bo: 1 1 | 2 2"]);
    assert_eq!(data.channel_names().unwrap(), ["y", "x"]);
    for text in
        [",0,1,2,label\n0,5,3,4,a\n1,2,9,1,b\n", "label,t1,t2,t3\na,5,3,4\nb,2,9,1\n", "5,3,4,a\n2,9,1,b\n"]
    {
        assert_eq!(shown(&guessed(text)), ["a: 5 3 4", "b: 2 9 1"], "{text}");
    }
}

#[test]
fn a_long_table_is_gathered_by_case_and_sorted_by_time() {
    let text = "trial,time,v,label\n1,0.2,3,a\n2,0.0,7,b\n1,0.1,2,a\n2,0.1,8,b\n1,0.0,1,a\n2,0.2,6,b\n";
    assert_eq!(shown(&guessed(text)), ["a: 1 2 3", "b: 7 8 6"]);
    let sktime = table("case_id,dim_id,reading_id,value", 12, |row| {
        format!("{},{},{},{}", row / 6, row / 3 % 2, row % 3, row * row)
    });
    assert_eq!(shown(&guessed(sktime)), ["?: 0 1 4 | 9 16 25", "?: 36 49 64 | 81 100 121"]);
}

#[test]
fn times_counters_codes_and_facts_about_a_subject_are_no_channels() {
    let line = |row: usize| {
        let (subject, class) = (row / 80, row / 40 % 2);
        format!(
            "{row},{},{},{subject},{},{class},{},{},{}",
            1_700_000_000_000 + 20 * row,
            500 + row,
            30 + subject,
            ["sit", "run"][class],
            wobble(row),
            wobble(row + 5)
        )
    };
    let data = guessed(table(",timestamp,packet,userId,age,activity_id,activity,user_accel_x,T", 240, line));
    assert_eq!(data.channel_names().unwrap(), ["user_accel_x", "T"]);
    assert_eq!((data.labels().names().len(), data.groups().unwrap().names().len()), (2, 3));
    assert!((data.reading.unwrap().interval.unwrap().length - 0.02).abs() < 1e-6);
}

#[test]
fn wisdm_needs_no_headings() {
    let line = |row: usize| {
        format!(
            "{},{},{},{},{};",
            33 + row / 200,
            ["Jogging", "Sitting"][row / 100 % 2],
            49_105_962_326_000 + 50_000_000 * row,
            wobble(row),
            wobble(row + 1)
        )
    };
    let data = read(table("", 400, line), &windows_of(100, 0.0)).unwrap();
    assert_eq!((data.len(), data.series().channels()), (4, 2));
    assert!(shown(&data)[3].starts_with(&format!("Sitting/34: {} ", wobble(300))));
}

#[test]
fn what_is_doubtful_is_asked_and_names_its_flag() {
    let two = table("time,x,hand,speed", 80, |row| {
        format!("{row},{},{},{}", wobble(row), ["left", "right"][row / 40], ["slow", "fast"][row / 20 % 2])
    });
    let error = read(&two, &Choices::default()).unwrap_err();
    assert!(error.problem.contains("“hand” and “speed”") && error.fix.contains("--label"), "{error}");
    assert_eq!(read(&two, &with_role("SPEED", Role::Label)).unwrap().labels().names(), ["fast", "slow"]);
    assert!(read(&two, &with_role("pace", Role::Label)).unwrap_err().fix.contains("“speed”"));

    let noise = table("v1,v2,v3,label", 80, |row| {
        format!("{},{},{},{}", wobble(row), wobble(row + 20), wobble(3 * row), row / 40)
    });
    assert!(read(&noise, &Choices::default()).unwrap_err().fix.contains("--layout"));
}

#[test]
fn a_new_file_is_read_like_the_training_data() {
    let train = table("time,x,y,label", 200, |row| {
        format!("{},{},{},{}", row as f64 / 10.0, wobble(row), wobble(row + 1), row / 100)
    });
    let like = Choices { like: read(train, &windows_of(4, 0.5)).unwrap().reading, ..Choices::default() };
    // Other order, spelling and unit, twice the rate, a column more, and no labels.
    let fresh = table("Y,battery,X,Time (ms)", 12, |row| {
        format!("{},{},{},{}", 100 + row, wobble(row), row, 50 * row)
    });
    let data = read(fresh, &like).unwrap();
    assert_eq!(shown(&data), ["?: 100 102 104 106 | 0 2 4 6", "?: 104 106 108 110 | 4 6 8 10"]);
    assert!(read("time,x\n0,1\n1,5\n", &like).unwrap_err().problem.contains("lacks “y”"));
}
