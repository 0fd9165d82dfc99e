//! What the networks declare. They are built in `serilab-nets`, which a program that only lists them
//! need not link.

use serilab_core::{Accepts, Keeps, Param, ParamKind, Preset, Spec};

pub const SPECS: [&Spec; 8] =
    [&CNN, &LSTM, &CNN_LSTM, &TRANSFORMER, &RESNET, &INCEPTION_TIME, &LITE, &LITE_DIVERSE];

pub const PRESET: &str = "preset";
/// Members can be put together only if they agree on these.
pub const STRUCTURAL: [&str; 2] = ["layout", "conventions"];

const NETWORK: Spec = Spec {
    id: "",
    title: "",
    summary: "",
    credit: "",
    params: &[],
    presets: &[Preset { name: "study", settings: concat!("epochs=300 batch=32 ", study!()) }],
    accepts: Accepts { multichannel: true, unequal_lengths: false },
    keeps: Keeps::Nothing,
    network: true,
};

/// What the study's settings have in common.
macro_rules! study {
    () => {
        "plateau=0 keep=last normalize=step"
    };
}
use study;

const PUBLISHED: &str = "epochs=1500 batch=64 plateau=50 statistics=running";

pub const CNN: Spec = Spec {
    id: "cnn",
    title: "CNN",
    summary: "A small convolutional network. The quickest of the networks; suits cases that are aligned in time.",
    credit: "LeCun and others (1989), in the study's form",
    params: &params::<0, 9>(SMALL, [200, 16, 1, 30], []),
    ..NETWORK
};

pub const LSTM: Spec = Spec {
    id: "lstm",
    title: "LSTM",
    summary: "A recurrent network that reads each case from start to end. Suits short series.",
    credit: "Hochreiter and Schmidhuber (1997)",
    params: &params::<0, 9>(SMALL, [200, 16, 1, 30], []),
    ..NETWORK
};

pub const CNN_LSTM: Spec = Spec {
    id: "cnn-lstm",
    title: "CNN-LSTM",
    summary: "Shortens each case with convolutions, and reads the result with an LSTM.",
    credit: "Hochreiter and Schmidhuber (1997), in the study's form",
    params: &params::<0, 9>(SMALL, [200, 16, 1, 30], []),
    ..NETWORK
};

pub const TRANSFORMER: Spec = Spec {
    id: "transformer",
    title: "Transformer",
    summary: "Cuts each case into stretches, and weighs every stretch against every other (attention).",
    credit: "Vaswani and others (2017)",
    params: &params::<1, 10>(SMALL, [100, 16, 1, 30], [LAYOUT]),
    presets: &[Preset {
        name: "study",
        settings: concat!("epochs=300 batch=32 rate=0.0001 layout=bare ", study!()),
    }],
    ..NETWORK
};

pub const RESNET: Spec = Spec {
    id: "resnet",
    title: "ResNet",
    summary: "A deep convolutional network. Finds patterns wherever they occur.",
    credit: "Wang, Yan and Oates (2017)",
    params: &params::<1, 10>(DEEP, [100, 16, 1, 30], [statistics("measured")]),
    presets: &[
        Preset { name: "published", settings: "epochs=1500 batch=0 plateau=50 statistics=running" },
        Preset { name: "study", settings: concat!("epochs=300 batch=16 rate=0.01 ", study!()) },
    ],
    ..NETWORK
};

pub const INCEPTION_TIME: Spec = Spec {
    id: "inceptiontime",
    title: "InceptionTime",
    summary: "Several deep networks that look at short and long patterns at once. Usually the most accurate \
              network, and the slowest.",
    credit: "Ismail Fawaz and others (2020)",
    params: &params::<1, 10>(DEEP, [100, 16, 5, 30], [statistics("measured")]),
    presets: &[
        Preset { name: "published", settings: PUBLISHED },
        Preset { name: "study", settings: concat!("epochs=200 batch=64 members=1 ", study!()) },
    ],
    ..NETWORK
};

const QUICK_LITE: &[Preset] = &[Preset { name: "quick", settings: "epochs=200 batch=16 plateau=30" }];

pub const LITE: Spec = Spec {
    id: "lite",
    title: "LITE",
    summary: "Several very small networks with hand-made filters. Nearly as accurate as InceptionTime, with a \
              fortieth of its weights.",
    credit: "Ismail-Fawaz and others (2023, 2025)",
    params: &params::<6, 15>(
        LIGHT,
        [1_500, 64, 5, 50],
        [SEEDS, FACTOR, FLOOR, LITE_LAYOUT, conventions("keras"), statistics("measured")],
    ),
    presets: QUICK_LITE,
    ..NETWORK
};

pub const LITE_DIVERSE: Spec = Spec {
    id: "lite-diverse",
    title: "Diverse LITE",
    summary: "LITE networks trained in turn, each made to find other patterns than the earlier ones, so that \
              fewer may do.",
    credit: "Abdullayev and others (2025)",
    params: &params::<10, 19>(
        LIGHT,
        [1_500, 64, 5, 50],
        [
            number(
                "task_weight",
                "Weight of being right",
                "That of cross-entropy, in a later member's loss.",
                [0.8, 0.001, 1_000.0],
            ),
            number(
                "penalty_weight",
                "Weight of being different",
                "That of the penalty for likeness.",
                [0.2, 0.0, 1_000.0],
            ),
            number("scale", "Penalty scale", "What the penalty is divided by.", [40.0, 0.001, 1e6]),
            number(
                "qualify",
                "Keep epochs from",
                "The share of the epochs that a later member must pass before it can be kept.",
                [0.7333, 0.0, 1.0],
            ),
            SEEDS,
            FACTOR,
            FLOOR,
            LITE_LAYOUT,
            conventions("pytorch"),
            statistics("running"),
        ],
    ),
    presets: QUICK_LITE,
    ..NETWORK
};

/// The first is the default.
const LIGHT: &[&str] = &["published", "quick"];
const SMALL: &[&str] = &["quick", "study"];
const DEEP: &[&str] = &["quick", "published", "study"];

const LAYOUT: Param = Param {
    key: "layout",
    title: "Layout",
    help: "`patches` describes each stretch and marks its place. `bare` attends to the raw steps, as in the study.",
    kind: ParamKind::Choice { default: "patches", options: &["patches", "bare"] },
};

const LITE_LAYOUT: Param = Param {
    key: "layout",
    title: "Layout",
    help: "`litemv` filters each channel apart, and `lite` all together. `auto` takes the first for several channels.",
    kind: ParamKind::Choice { default: "auto", options: &["auto", "lite", "litemv"] },
};

const SEEDS: Param = Param {
    key: "seeds",
    title: "Seeds of the members",
    help: "One for each member, in order. Further members get their own.",
    kind: ParamKind::List { default: &[37, 5639, 8976, 8859, 9876] },
};

const FACTOR: Param = number("factor", "Slow down by", "What the rate is multiplied by.", [0.5, 0.001, 1.0]);
const FLOOR: Param = number("floor", "Least rate", "Slowing down ends here.", [0.0001, 0.0, 1.0]);

const fn conventions(default: &'static str) -> Param {
    Param {
        key: "conventions",
        title: "Conventions",
        help: "Whose starting weights and small constants to use. LITE was published with `keras`, its diverse \
               ensemble with `pytorch`.",
        kind: ParamKind::Choice { default, options: &["keras", "pytorch"] },
    }
}

const fn statistics(default: &'static str) -> Param {
    Param {
        key: "statistics",
        title: "Batch normalisation",
        help: "`measured` takes its statistics anew for the weights that are kept. `running` keeps the averages \
               from training, which lag in a short run.",
        kind: ParamKind::Choice { default, options: &["measured", "running"] },
    }
}

const fn number(
    key: &'static str,
    title: &'static str,
    help: &'static str,
    [default, min, max]: [f64; 3],
) -> Param {
    Param { key, title, help, kind: ParamKind::Number { default, min, max } }
}

/// The parameters of every network, and then its `own`.
const fn params<const OWN: usize, const ALL: usize>(
    presets: &'static [&'static str],
    [epochs, batch, members, plateau]: [usize; 4],
    own: [Param; OWN],
) -> [Param; ALL] {
    const fn whole(
        key: &'static str,
        title: &'static str,
        help: &'static str,
        [default, min, max]: [usize; 3],
    ) -> Param {
        Param { key, title, help, kind: ParamKind::Integer { default, min, max } }
    }
    let shared = [
        Param {
            key: PRESET,
            title: "Preset",
            help: "Sets the other defaults. `quick` aims to finish soon; the others repeat a paper's settings.",
            kind: ParamKind::Choice { default: presets[0], options: presets },
        },
        whole(
            "epochs",
            "Passes (epochs)",
            "How many times to go through the training cases.",
            [epochs, 1, 100_000],
        ),
        whole(
            "batch",
            "Cases per step (batch)",
            "`0` takes a tenth of the cases, and at most 64.",
            [batch, 0, 65_536],
        ),
        whole(
            "members",
            "Networks (members)",
            "Each starts from other weights, and their answers are averaged.",
            [members, 1, 50],
        ),
        number("rate", "Learning rate", "The size of each step.", [0.001, 1e-7, 1e6]),
        whole(
            "plateau",
            "Slow down after",
            "Lowers the rate after this many epochs without progress. `0` never does.",
            [plateau, 0, 100_000],
        ),
        whole(
            "patience",
            "Stop early after",
            "Ends after this many epochs without a lower loss. `0` never does.",
            [0, 0, 100_000],
        ),
        Param {
            key: "validation",
            title: "Share set aside (validation)",
            help: "Training cases that are not learned from, and whose loss judges each epoch. With `0` the \
                   training loss does.",
            kind: ParamKind::Number { default: 0.0, min: 0.0, max: 0.5 },
        },
        Param {
            key: "keep",
            title: "Weights to keep",
            help: "Those of the epoch with the `best` loss, or of the `last`.",
            kind: ParamKind::Choice { default: "best", options: &["best", "last"] },
        },
    ];
    assert!(ALL == shared.len() + OWN);
    let (mut all, mut index) = ([shared[0]; ALL], 0);
    while index < ALL {
        all[index] = if index < shared.len() { shared[index] } else { own[index - shared.len()] };
        index += 1;
    }
    all
}
