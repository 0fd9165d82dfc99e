//! Valid files, in each dialect, for the fuzzer to start from.

use serilab::formats::workspace::{Entry, head};
use serilab::formats::{Choices, Input, stored};
use serilab::{Job, Model, Recipe, block_on, files};

pub const TS: [&str; 3] = [
    "Title\n# note\n@problemName A\n@dimensions 2\n@missing true\n@univariate false\n@equalLength true\n\
     @seriesLength 3\n@classLabel true a b\n@data\n1,2.5,?:4,NaN,6e-1:a\r\n1,2:3,4:b\n",
    "@timeStamps true\n@classLabel true\n@data\n(0,1.5),(1,2),(3,?):a\n(2031-05-06 07:08:09,1),(2031-05-06T07:08:10,2):b\n",
    "@targetLabel false\n@classLabel false\n@data\n1,2,−3\n4,5,6:\n",
];
pub const ARFF: [&str; 2] = [
    "% note\n@relation r\n@attribute id string\n@attribute 'a b' numeric\n@attribute t real\n@attribute subject {p,q}\n\
     @attribute d date \"yyyy\"\n@attribute class {x,'y\\'z'}\n@data\nk,1,?,p,2020,x,{2}\n{1 2,3 q,5 'y\\'z'}\n",
    "@relation r\n@attribute s relational\n@attribute a numeric\n@attribute b numeric\n@end s\n@attribute c {1,2}\n\
     @data\n'1,2\\n3,4',1\n\"5,?\\n7,8\",2\n",
];
pub const UCR: [&str; 4] = [
    "1\t0.5\t2\tNaN\n2\t1e3\t\t4\n",
    "  1.0000000e+00  2.5  3.5\n  2.0000000e+00  4.5  1.5\n",
    "Title 2020\nlabel;a;b\n\"x y\";1,5;1.234,5\n?;2,5;3\n",
    "\u{feff}a,1,2,3\rb,4,5,6\r",
];
pub const RESULTS_AND_SETTINGS: [&str; 5] = [
    "Waves,rocket,TEST,0,MILLISECONDS,PREDICTIONS,note\nkernels=10\n0.5,12,3,-1,1000,2,,-1,-1\n0,0,,0.9,0.1\n1,0,,0.6,0.4\n",
    "Title\ndataset,A,B,C\nx,0.9,0.8,0.7\ny,0.5,0.6,\nz,1,0.2,0.3\n",
    "set;A;B\nx;90,5 ± 1,2;80%\ny;50 (3);-\nmean;70;80\n",
    "model: lite\nseed: 3\ndatasets: [A, B]\ntraining:\n  epochs: 5\n  seeds:\n    - 1\n    - 2\nout: 'runs'\n",
    "device: cpu\nfolds: 3\nfrom: &a [x]\ndata: *a\n",
];
/// A byte that the seed arrays do not hold.
pub const MARK: u8 = 0xfe;

pub fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|&text| text.into()).collect()
}

fn table(headings: &str, row: fn(usize) -> String) -> String {
    format!("{headings}\n{}", (0..24).map(|index| row(index) + "\n").collect::<String>())
}

fn recording() -> String {
    table("time,subject,label,x,y", |i| {
        format!("{},s{},l{},{}.5,{}", i as f64 / 10.0, i / 12, i / 6 % 2, i * i % 7, i % 3)
    })
}

pub fn tables() -> Vec<Vec<u8>> {
    let tables = [
        recording(),
        table("Logger 7\n\nDatum;Zeit;Wert (g);Klasse", |i| {
            format!("13.05.2021;08:00:{i:02},5;{},25;a", i * 5 % 7)
        }),
        table("timestamp\tacc_x\tactivity", |i| {
            format!("2021-05-13T08:00:{i:02}+02:00\t{}\t\"w {}\"", i * 5 % 7, i / 12)
        }),
        table("case,step,channel,value,label", |i| {
            format!("{},{},c{},{}.1,l{}", i / 8, i / 2 % 4, i % 2, i * 3 % 5, i / 8)
        }),
        table("id,x_0,x_1,y_0,y_1,class,split", |i| format!("{i},1.{i},2,NA,4.5,k{},train", i % 2)),
        table("", |i| format!("{} {}.5 -2", 1_600_000_000_000 + 50 * i as u64 + i as u64 % 3, i * 5 % 7)),
        table("date,level", |i| format!("{}/3/21 1:{i:02} PM,{}%", i + 1, i * 5 % 7)),
    ];
    let chosen = |text: &String| [0, 0b1100_0001, 0b1110].map(|flags| [&[flags], text.as_bytes()].concat());
    tables.iter().flat_map(chosen).collect()
}

pub fn arrays() -> Vec<Vec<u8>> {
    let array = |kind: &str, order: &str, shape: &str, bytes: usize| {
        let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
        let values = (0..bytes).map(|index| if index % 4 == 0 { 49 + index as u8 % 3 } else { 0 });
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &Vec::from_iter(values)]
            .concat()
    };
    let labels =
        [array("<U1", "False", "4,", 16), array("<i8", "False", "4, 1", 32), array("|S2", "False", "4,", 8)];
    vec![
        [array("<f4", "False", "4, 2, 5", 160), labels[0].clone(), labels[1].clone()].join(&MARK),
        [array(">f8", "True", "4, 6", 192), labels[2].clone()].join(&MARK),
        [array("<i2", "False", "4, 20, 2", 320), array("|b1", "False", "4, 2", 8)].join(&MARK),
        array("<f2", "False", "40,", 80),
        array("|u1", "False", "40, 2", 80),
    ]
}

fn windows() -> serilab::Dataset {
    let choices = Choices { window: "4".parse().ok(), ..Choices::default() };
    files::open("walk", &[Input::of_bytes("walk.csv", recording())], &choices, &Job::new(0))
        .expect("it is valid")
        .data
}

pub fn models() -> Vec<Vec<u8>> {
    let recipes = [
        Recipe::new("auto").set("kernels", 8),
        Recipe::new("rocket").set("kernels", 4).set("normalize", "step").set("class_weights", "balanced"),
        Recipe::new("minirocket").set("kernels", 84).set("select_channels", "sum"),
        Recipe::new("multirocket").set("kernels", 1),
        Recipe::new("hydra").set("kernels", 8),
        Recipe::new("quant").set("trees", 2),
        Recipe::new("dtw").set("select_features", "f-test"),
        Recipe::new("euclidean"),
        Recipe::new("lite").set("epochs", 1).set("members", 1),
        Recipe::new("cnn").set("epochs", 1),
    ];
    let fit = |recipe| block_on(Model::fit(&recipe, &windows(), &Job::new(0))).expect("it is valid").save();
    recipes.map(fit).into()
}

pub fn workspaces() -> Vec<Vec<u8>> {
    let data = stored::pack(&windows());
    let entry = Entry { record: "{}".to_owned(), bytes: data.len() as u64 };
    vec![[head(&[entry]), data.clone()].concat(), data]
}
