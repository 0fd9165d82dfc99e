//! A diagnosis in plain words.

use serde::Serialize;
use serilab_analysis::character::Trait;
use serilab_analysis::probes::{Aspect, Rule};
use serilab_analysis::selection;
use serilab_core::Unit;
use serilab_core::text::{count, grouped, listed, percent, quoted};
use serilab_methods::preprocess::NORMALIZE;

use super::{Diagnosis, Picture};

/// A rule of thumb for networks that are trained from scratch.
const NETWORK_CASES_PER_CLASS: usize = 50;
/// The share of two classes' cases that must swap for the pair to be named.
const CONFUSED_SHARE: f64 = 0.1;
/// A shift that adds less than this to the distance between cases is called slight.
const SLIGHT_SHIFT: f64 = 0.03;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Verdict {
    pub difficulty: Difficulty,
    /// The best probe's balanced accuracy, by which data sets can be ordered from hard to easy.
    pub separability: f64,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Difficulty {
    Easy,
    Moderate,
    Hard,
    NoSignal,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    pub topic: &'static str,
    pub text: String,
    /// Where to see it.
    pub picture: Picture,
    /// A setting that it suggests trying.
    pub setting: Option<(&'static str, &'static str)>,
}

impl Difficulty {
    pub fn headline(self) -> &'static str {
        match self {
            Self::Easy => "This data looks easy",
            Self::Moderate => "This data looks moderately hard",
            Self::Hard => "This data looks hard",
            Self::NoSignal => "Nothing separates the classes",
        }
    }
}

fn finding(topic: &'static str, picture: Picture, text: String) -> Finding {
    Finding { topic, text, picture, setting: None }
}

impl Diagnosis {
    pub fn verdict(&self) -> Verdict {
        let (best, chance) = (&self.probes[0], 1.0 / self.survey.classes.len() as f64);
        let difficulty = match (best.balanced_accuracy - chance) / (1.0 - chance) {
            _ if !best.beats_chance && self.survey.significant().is_empty() => Difficulty::NoSignal,
            0.88.. => Difficulty::Easy,
            0.5.. => Difficulty::Moderate,
            _ if !best.beats_chance && self.firm_channels().is_empty() => Difficulty::NoSignal,
            _ => Difficulty::Hard,
        };
        let has_signal = difficulty != Difficulty::NoSignal;
        let mut findings = vec![self.separation(has_signal), self.channels()];
        findings.extend(has_signal.then(|| self.mix_ups()));
        findings.extend([self.shift(), self.size()].into_iter().chain(self.outlying()).chain(self.drift()));
        findings.extend(self.advice(has_signal));
        Verdict { difficulty, separability: best.balanced_accuracy, findings }
    }

    fn class(&self, class: usize) -> String {
        quoted(&self.survey.classes[class])
    }

    fn separation(&self, has_signal: bool) -> Finding {
        let best = &self.probes[0];
        let (score, chance) =
            (percent(best.balanced_accuracy), percent(1.0 / self.survey.classes.len() as f64));
        let rule = match best.rule {
            Rule::NearestCase => "the nearest case",
            Rule::NearestMean => "the nearest class mean",
        };
        let aspect = match best.aspect {
            Aspect::Values => "step by step",
            Aspect::Character => "by level, amplitude, roughness and pace",
            Aspect::Strongest => "on the most telling steps and traits",
        };
        let doubt = if best.beats_chance { "" } else { " With these cases, that could be luck." };
        let text = if has_signal {
            format!(
                "A simple rule ({rule}, {aspect}) gets {score} of held-out training cases right, against \
                 {chance} by chance.{doubt}"
            )
        } else {
            format!(
                "Nothing separates the classes in these checks. The best of five simple rules gets {score} \
                 right, against {chance} by chance.{doubt}"
            )
        };
        // The map compares cases on everything, so it hides a signal that only selection finds.
        finding(
            "Separation",
            if best.aspect == Aspect::Strongest { Picture::Confusion } else { Picture::Map },
            text,
        )
    }

    /// The names of the channels that hold across units, from the strongest.
    fn firm_channels(&self) -> Vec<String> {
        let channels = self.survey.order.iter().map(|&channel| &self.survey.channels[channel]);
        channels.filter(|channel| channel.holds_across_units).map(|channel| channel.name.clone()).collect()
    }

    fn channels(&self) -> Finding {
        let (significant, channels) = (self.survey.significant(), &self.survey.channels);
        let Some(best) = significant.first().map(|&best| &channels[best]) else {
            return finding(
                "Channels",
                Picture::Relevance,
                "No channel or step, taken alone, differs between the classes by more than chance.".into(),
            );
        };
        let (name, manner) = (&best.name, best.difference().unwrap_or_default());
        let names = listed(significant.iter().map(|&channel| channels[channel].name.clone()));
        let unit = match self.survey.unit {
            Unit::Case => "case",
            Unit::Group => "subject",
            Unit::Recording => "recording",
            Unit::Block => "stretch of time",
        };
        let (firm, once) =
            (self.firm_channels(), format!("each {unit} counted once for each of its classes"));
        let mut text = match (significant.len(), channels.len()) {
            _ if firm.is_empty() => {
                format!("In {name} the classes differ most {manner}, but with {once}, that could be chance.")
            }
            (_, 1) => format!("The classes differ most {manner}."),
            (1, all) => format!(
                "Only {name} matters, out of {}: there the classes differ most {manner}.",
                grouped(all)
            ),
            (some, all) if some == all => format!(
                "All {} channels matter. The strongest is {name}, where the classes differ most {manner}.",
                grouped(all)
            ),
            (some, all) => format!(
                "{} of {} channels matter: {names}. In {name} the classes differ most {manner}.",
                grouped(some),
                grouped(all)
            ),
        };
        if (1..significant.len()).contains(&firm.len()) {
            text += &format!(" With {once}, that holds only for {}.", listed(firm));
        }
        finding(
            "Channels",
            if best.evidence.source.is_some() { Picture::Prototypes } else { Picture::Relevance },
            text,
        )
    }

    /// Pairs of classes that the best probe mixes up, from the worst, with the share of their cases that swap.
    pub fn confused_pairs(&self) -> Vec<((usize, usize), f64)> {
        let confusion = &self.probes[0].confusion;
        let sizes: Vec<usize> = confusion.iter().map(|row| row.iter().sum()).collect();
        let swapped = |(a, b): (usize, usize)| confusion[a][b] + confusion[b][a];
        let pairs: Vec<_> = (0..sizes.len())
            .flat_map(|b| (0..b).map(move |a| (a, b)))
            .filter(|&pair| swapped(pair) > 1)
            .collect();
        let shares: Vec<f64> =
            pairs.iter().map(|&(a, b)| swapped((a, b)) as f64 / (sizes[a] + sizes[b]) as f64).collect();
        let worst = serilab_analysis::ranked(&shares).into_iter().map(|index| (pairs[index], shares[index]));
        worst.take_while(|&(_, share)| share >= CONFUSED_SHARE).collect()
    }

    fn mix_ups(&self) -> Finding {
        let pairs = self.confused_pairs();
        let named = pairs.iter().take(3).map(|&((a, b), share)| {
            format!("{} with {} ({} of their cases)", self.class(a), self.class(b), percent(share))
        });
        let text = match pairs.len() {
            0 => "No pair of classes is often confused.".to_owned(),
            1..=3 => format!("Expect to confuse {}.", listed(named)),
            all => format!("Of {all} pairs that are often confused, the worst are {}.", listed(named)),
        };
        finding("Mix-ups", Picture::Confusion, text)
    }

    fn shift(&self) -> Finding {
        let Some(shift) = &self.shift else {
            return finding(
                "Test data",
                Picture::Summary,
                "There is no test file to compare, so scores will come from cross-validation.".into(),
            );
        };
        let (test, class) =
            (format!("permutation test, p = {:.3}", shift.p_value), self.class(shift.most_shifted()));
        let text = match (shift.is_significant(), shift.size < SLIGHT_SHIFT) {
            (false, _) => {
                format!("The test data does not differ from the training data by more than chance ({test}).")
            }
            (true, true) => format!(
                "The test data differs from the training data by more than chance ({test}), but only \
                 slightly, and most in {class}."
            ),
            (true, false) => format!(
                "The test data differs from the training data by more than chance ({test}), most in \
                 {class}. Cross-validation may promise too much."
            ),
        };
        finding("Test data", Picture::Shift, text)
    }

    fn size(&self) -> Finding {
        let sizes = &self.survey.train_sizes;
        let (smallest, largest) =
            (sizes.iter().copied().min().unwrap_or(0), sizes.iter().copied().max().unwrap_or(0));
        let enough = if smallest < NETWORK_CASES_PER_CLASS { "too few" } else { "enough" };
        let mut text = format!(
            "The smallest class has {}: {enough} for a neural network, which as a rule of thumb needs \
             {NETWORK_CASES_PER_CLASS} or more.",
            count(smallest, "training case")
        );
        if largest >= 2 * smallest {
            text += &format!(" The largest has {}, so judge by balanced accuracy.", grouped(largest));
        }
        finding("Amount", Picture::Summary, text)
    }

    fn outlying(&self) -> Option<Finding> {
        let cases = listed(self.outliers.iter().map(|outlier| outlier.case.to_string()));
        let text = match self.outliers.len() {
            0 => return None,
            1 => format!(
                "Training case {cases} lies far from the rest of its class. Check its recording and its \
                 label."
            ),
            _ => format!(
                "Training cases {cases} lie far from the rest of their classes. Check their recordings and \
                 labels."
            ),
        };
        Some(finding("Odd cases", Picture::Map, text))
    }

    fn drift(&self) -> Option<Finding> {
        let drifting = self
            .stationarity
            .iter()
            .filter(|tests| 2 * tests.stationary_by_adf.max(tests.stationary_by_kpss) < tests.tested);
        let (drifting, all) = (drifting.count(), self.stationarity.len());
        let text = format!(
            "In {} of {}, most cases wander instead of keeping a steady level (ADF and KPSS agree). The \
             wandering may itself be the signal.",
            grouped(drifting),
            count(all, "channel")
        );
        (drifting > 0).then(|| finding("Drift", Picture::Summary, text))
    }

    fn advice(&self, has_signal: bool) -> Vec<Finding> {
        let advise = |picture, setting, text: &str| Finding {
            setting,
            ..finding("What to try", picture, text.to_owned())
        };
        if !has_signal {
            let text = "Check that the labels match the cases, or collect more cases. ROCKET may still find \
                        a subtler pattern: believe it only if it clearly beats the baseline.";
            return vec![advise(Picture::Prototypes, None, text)];
        }
        let (significant, channels) = (self.survey.significant(), &self.survey.channels);
        let leading = || significant.iter().take(3).map(|&channel| &channels[channel].evidence);
        let by_size =
            leading().any(|evidence| matches!(evidence.source, Some(Trait::Level | Trait::Amplitude)));
        let is_brief = |steps: &std::ops::Range<usize>| 4 * steps.len() <= self.survey.steps;
        let by_moment = self.probes[0].aspect == Aspect::Strongest
            && leading()
                .next()
                .is_some_and(|best| best.source.is_none() && best.steps.as_ref().is_some_and(is_brief));
        let options = [
            (
                !significant.is_empty() && 3 * significant.len() <= 2 * channels.len(),
                Picture::Relevance,
                (selection::CHANNELS.key, "significant"),
                "Keep only the channels that matter, since the others can drown them.",
            ),
            (
                by_size,
                Picture::Prototypes,
                (NORMALIZE.key, "train"),
                "Scale by training statistics. Level or amplitude tells the classes apart, and scaling each \
                 case on its own erases both.",
            ),
            (
                by_moment,
                Picture::Relevance,
                (selection::FEATURES.key, "f-test"),
                "Keep only the relevant steps, since the difference is brief and always at the same time.",
            ),
        ];
        let advice: Vec<Finding> = options
            .into_iter()
            .filter(|option| option.0)
            .map(|(_, picture, setting, text)| advise(picture, Some(setting), text))
            .collect();
        if advice.is_empty() {
            vec![advise(
                Picture::Prototypes,
                None,
                "Start with ROCKET at its defaults: nothing here calls for selection or other scaling.",
            )]
        } else {
            advice
        }
    }
}
