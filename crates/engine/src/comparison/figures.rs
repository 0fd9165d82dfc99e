//! A comparison in pictures.

use std::sync::Arc;

use serilab_core::text::{duration, number, percent};
use serilab_plots::{Axes, CriticalDifference, Dot, Figure, Ink, Scatter};

use super::{Comparison, DIAGNOSTICS, Pair};

/// With more methods, only the best is drawn against each of the others.
const MOST_METHODS_IN_ALL_PAIRS: usize = 4;

/// A figure with its words.
#[derive(Clone)]
pub struct Plate {
    /// For file names and links.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub figure: Arc<dyn Figure>,
    /// Whether two fit side by side.
    pub small: bool,
}

fn dot(at: (f64, f64), ink: Ink, name: String) -> Dot {
    Dot { at, ink, hollow: false, ringed: false, name }
}

fn scatter(dots: Vec<Dot>, classes: Vec<String>, titles: [String; 2], axes: Axes) -> Arc<dyn Figure> {
    Arc::new(Scatter { dots, classes, hollow_title: "", ringed_title: "", titles, axes })
}

impl Comparison {
    pub fn plates(&self) -> Vec<Plate> {
        let pairs = self
            .pairs
            .iter()
            .filter(|pair| pair.methods[0] == 0 || self.methods.len() <= MOST_METHODS_IN_ALL_PAIRS);
        let mut plates: Vec<Plate> = self.ranks().into_iter().chain(self.against_time()).collect();
        plates.extend(pairs.map(|pair| self.head_to_head(pair)));
        plates.extend(DIAGNOSTICS.into_iter().filter_map(|measure| self.against_measure(measure)));
        plates
    }

    fn names(&self) -> Vec<String> {
        self.methods.iter().map(|method| method.name.clone()).collect()
    }

    fn ranks(&self) -> Option<Plate> {
        let methods = self.methods.iter().map(|method| (method.name.clone(), method.mean_rank)).collect();
        self.friedman.map(|_| Plate {
            name: "critical-difference".to_owned(),
            title: "Critical difference diagram".to_owned(),
            caption: "A bar joins methods that are not shown to be worse than the first of them.".to_owned(),
            figure: Arc::new(CriticalDifference { methods, cliques: self.cliques.clone() }),
            small: false,
        })
    }

    fn against_time(&self) -> Option<Plate> {
        let timed = self
            .methods
            .iter()
            .filter_map(|method| Some((method, method.seconds.filter(|&seconds| seconds > 0.0)?)));
        let (names, dots): (Vec<_>, Vec<_>) = timed
            .enumerate()
            .map(|(index, (method, seconds))| {
                let about =
                    format!("{}\n{} in {}", method.name, percent(method.mean_accuracy), duration(seconds));
                (
                    method.name.clone(),
                    dot((seconds.log10(), 100.0 * method.mean_accuracy), Ink::Class(index), about),
                )
            })
            .unzip();
        (dots.len() > 1).then(|| Plate {
            name: "time".to_owned(),
            title: "Accuracy against time".to_owned(),
            caption:
                "To fit and predict once on every data set. Times from different machines do not compare."
                    .to_owned(),
            figure: scatter(
                dots,
                names,
                ["Seconds".to_owned(), "Mean accuracy (%)".to_owned()],
                Axes::Logarithmic,
            ),
            small: true,
        })
    }

    fn head_to_head(&self, &Pair { methods: [a, b], record: [wins, ties, losses], .. }: &Pair) -> Plate {
        let [first, second] = [a, b].map(|method| &self.methods[method].name);
        let point = |((set, y), (_, x)): ((&str, f64), (&str, f64))| {
            dot(
                (100.0 * x, 100.0 * y),
                Ink::Accent,
                format!("{set}\n{first}: {}\n{second}: {}", percent(y), percent(x)),
            )
        };
        let titles = [second, first].map(|name| format!("{name} (%)"));
        Plate {
            name: format!("pair-{}-{}", a + 1, b + 1),
            title: format!("{first} against {second}"),
            caption: format!(
                "Each point is a data set. Above the line: {wins}. On it: {ties}. Below: {losses}."
            ),
            figure: scatter(
                self.means(a).zip(self.means(b)).map(point).collect(),
                Vec::new(),
                titles,
                Axes::Diagonal,
            ),
            small: true,
        }
    }

    fn against_measure(&self, (key, title): (&str, &str)) -> Option<Plate> {
        let mut dots = Vec::new();
        for (index, method) in self.methods.iter().enumerate() {
            for (set, mean, value) in
                self.means(index).filter_map(|(set, mean)| Some((set, mean, self.measures.get(set, key)?)))
            {
                dots.push(dot(
                    (value, 100.0 * mean),
                    Ink::Class(index),
                    format!("{set}\n{}: {}\n{title}: {}", method.name, percent(mean), number(value)),
                ));
            }
        }
        dots.iter().any(|dot| dot.at.0 != dots[0].at.0).then(|| Plate {
            name: key.replace('_', "-"),
            title: title.to_owned(),
            caption: "Each point is a method on a data set.".to_owned(),
            figure: scatter(dots, self.names(), [title.to_owned(), "Accuracy (%)".to_owned()], Axes::Free),
            small: true,
        })
    }
}
