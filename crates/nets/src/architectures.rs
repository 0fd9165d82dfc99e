//! The networks, layer by layer. Model files name weights by their order here, so a released network
//! must not change: a variant is a new layout.

use serde::{Deserialize, Serialize};
use serilab_core::Params;

use crate::conventions::Conventions;
use crate::graph::{Filters, Graph, Node};
use crate::lite::lite;
use crate::ops::Pool;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Architecture {
    Cnn,
    Lstm,
    CnnLstm,
    Transformer,
    BareTransformer,
    ResNet,
    Inception,
    Lite,
    LiteMv,
}

/// A network for one shape of data.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Design {
    pub architecture: Architecture,
    pub conventions: Conventions,
    pub steps: usize,
    pub channels: usize,
    pub classes: usize,
}

impl Design {
    pub fn new(architecture: Architecture, params: &Params, [steps, channels, classes]: [usize; 3]) -> Self {
        let choice = |key| params.has(key).then(|| params.choice(key));
        let architecture = match choice("layout") {
            Some("bare") => Architecture::BareTransformer,
            Some("litemv") => Architecture::LiteMv,
            Some("auto") if channels > 1 => Architecture::LiteMv,
            _ => architecture,
        };
        let conventions =
            if choice("conventions") == Some("pytorch") { Conventions::PyTorch } else { Conventions::Keras };
        Self { architecture, conventions, steps, channels, classes }
    }

    pub fn graph(&self) -> Graph {
        let (mut graph, x) = Graph::new(self.steps, self.channels, self.conventions);
        let net = &mut graph;
        let features = match self.architecture {
            Architecture::Cnn => cnn(net, x),
            Architecture::Lstm => lstm(net, x),
            Architecture::CnnLstm => {
                let x = shrink(net, x, &[32, 64]);
                lstm(net, x)
            }
            Architecture::Transformer => transformer(net, x),
            Architecture::BareTransformer => bare_transformer(net, x),
            Architecture::ResNet => resnet(net, x),
            Architecture::Inception => inception(net, x),
            Architecture::Lite => lite(net, x, false),
            Architecture::LiteMv => lite(net, x, true),
        };
        net.features = Some(features);
        net.convolve(features, Filters::dense(self.classes));
        graph
    }

    pub fn is_recurrent(&self) -> bool {
        matches!(self.architecture, Architecture::Lstm | Architecture::CnnLstm)
    }
}

fn shrink(net: &mut Graph, mut x: Node, widths: &[usize]) -> Node {
    for &width in widths {
        x = net.convolve(x, Filters::new(&[3], width).biased().relu());
        if x.steps >= 3 {
            x = net.max_pool(x, Pool { size: 3, stride: 3, padding: 0 });
        }
    }
    x
}

fn cnn(net: &mut Graph, x: Node) -> Node {
    let x = shrink(net, x, &[32, 64, 128]);
    let x = net.flatten(x);
    (0..3).fold(x, |x, _| net.convolve(x, Filters::dense(64).relu()))
}

fn lstm(net: &mut Graph, x: Node) -> Node {
    let x = net.lstm(x, 100);
    let x = net.dropout(x, 0.5);
    net.convolve(x, Filters::dense(100).relu())
}

/// Convolutions describe each of at most `PATCHES` stretches, and each stretch learns a mark of its place.
/// Blocks normalise first (Xiong et al. 2020), which needs no warm-up of the learning rate.
fn transformer(net: &mut Graph, x: Node) -> Node {
    const PATCHES: usize = 24;
    const WIDTH: usize = 64;
    let size = x.steps.div_ceil(PATCHES);
    let x = net.convolve(x, Filters::new(&[16, 8], WIDTH / 2).biased().relu());
    let x = net.max_pool(x, Pool { size, stride: size, padding: size / 2 });
    let x = net.convolve(x, Filters::new(&[3], WIDTH).biased());
    let mut x = net.mark_places(x);
    for _ in 0..2 {
        let y = net.layer_norm(x);
        let y = net.attention(y, [4, WIDTH / 4], 0.0);
        let y = net.dropout(y, 0.1);
        x = net.add(x, y);
        let y = net.layer_norm(x);
        let y = net.convolve(y, Filters::dense(2 * WIDTH).relu());
        let y = net.convolve(y, Filters::dense(WIDTH));
        let y = net.dropout(y, 0.1);
        x = net.add(x, y);
    }
    let x = net.layer_norm(x);
    net.average_steps(x)
}

fn bare_transformer(net: &mut Graph, mut x: Node) -> Node {
    for _ in 0..4 {
        let y = net.attention(x, [4, 256], 0.25);
        let y = net.dropout(y, 0.25);
        let y = net.layer_norm(y);
        x = net.add(x, y);
        let y = net.convolve(x, Filters::dense(4).relu());
        let y = net.dropout(y, 0.25);
        let y = net.convolve(y, Filters::dense(x.channels));
        let y = net.layer_norm(y);
        x = net.add(x, y);
    }
    // An average over steps would leave the network blind to their order.
    let x = net.average_channels(x);
    let x = net.convolve(x, Filters::dense(128).relu());
    net.dropout(x, 0.4)
}

fn resnet(net: &mut Graph, mut x: Node) -> Node {
    for (block, width) in [64, 128, 128].into_iter().enumerate() {
        let shortcut = if block < 2 { net.convolve(x, Filters::dense(width)) } else { x };
        let shortcut = net.batch_norm(shortcut, None, false);
        for (taps, shortcut) in [(&[8], None), (&[5], None), (&[3], Some(shortcut))] {
            x = net.convolve(x, Filters::new(taps, width).biased());
            x = net.batch_norm(x, shortcut, true);
        }
    }
    net.average_steps(x)
}

fn inception(net: &mut Graph, mut x: Node) -> Node {
    for _ in 0..2 {
        let deep = (0..3).fold(x, |x, _| inception_module(net, x));
        let shortcut = net.convolve(x, Filters::new(&[1], deep.channels));
        x = net.batch_norm(shortcut, Some(deep), true);
    }
    net.average_steps(x)
}

fn inception_module(net: &mut Graph, x: Node) -> Node {
    let narrow = if x.channels > 1 { net.convolve(x, Filters::new(&[1], 32)) } else { x };
    let scales = net.convolve(narrow, Filters::new(&[40, 20, 10], 32));
    let pooled = net.max_pool(x, Pool { size: 3, stride: 1, padding: 1 });
    let pooled = net.convolve(pooled, Filters::new(&[1], 32));
    let joined = net.join(scales, pooled);
    net.batch_norm(joined, None, true)
}

#[cfg(test)]
mod tests {
    use serilab_core::{Series, TensorData, Tensors};

    use super::Architecture::*;
    use super::*;
    use crate::network::Network;
    use crate::processor::Processor;

    /// The values are those of the release that brought each network. If one changes, old model files
    /// no longer open or no longer predict as they did.
    #[test]
    fn released_networks_keep_their_layout_and_their_arithmetic() {
        let released = [
            (Cnn, -0.4636),
            (Lstm, -0.098949),
            (CnnLstm, -0.044508),
            (Transformer, -0.11496),
            (BareTransformer, -0.26114),
            (ResNet, -0.1872),
            (Inception, -0.022784),
            (Lite, 0.028061),
            (LiteMv, 9.5658e-05),
        ];
        let wave = |index: usize, phase: usize| ((index * index + phase) % 97) as f32 / 97.0;
        let series = Series::from_fn([1, 2, 50], |_, channel, step| wave(step, channel));
        for (architecture, expected) in released {
            let (graph, mut tensors) = (
                Design { architecture, conventions: Conventions::Keras, steps: 50, channels: 2, classes: 2 }
                    .graph(),
                Tensors::default(),
            );
            Network { weights: graph.weights.initial(0), statistics: graph.statistics.initial(0) }.save(
                &graph,
                "",
                &mut tensors,
            );
            for (name, tensor) in &mut tensors.0 {
                let (phase, offset) = (
                    name.bytes().map(usize::from).sum(),
                    if name.ends_with("moments") { -0.1 } else { 0.49 },
                );
                tensor.data = TensorData::F32(
                    (0..tensor.shape.iter().product())
                        .map(|index| 0.3 * (wave(index, phase) - offset))
                        .collect(),
                );
            }
            let network = Network::load(&graph, "", &mut tensors).unwrap();
            let logits = Processor::on_cpu(async |cpu| network.logits(&graph, &series, &[0], cpu).await);
            assert!(
                (logits[0] - logits[1] - expected).abs() <= 1e-3 * f32::abs(expected) + 1e-6,
                "{architecture:?}: {logits:?}"
            );
            if let Some(parts) = network.activations(&graph, &series, logits.len()) {
                let bias = network.weights[network.weights.len() - logits.len()];
                assert!(
                    (parts.column(0).sum() + bias - logits[0]).abs() < 1e-4 * (1.0 + logits[0].abs()),
                    "{architecture:?}"
                );
            }
        }
    }

    #[test]
    fn parameter_counts_are_those_of_the_specification() {
        let table = [
            (Cnn, [64_740, 64_260]),
            (Lstm, [53_304, 51_304]),
            (CnnLstm, [83_320, 82_840]),
            (BareTransformer, [124_388, 42_188]),
            (ResNet, [507_396, 504_516]),
            (Inception, [491_140, 420_708]),
            (Lite, [21_146, 9_814 + 33 * 4]),
            (LiteMv, [13_292, 7_872]),
        ];
        for (architecture, counts) in table {
            let count = |channels| {
                Design { architecture, conventions: Conventions::Keras, steps: 100, channels, classes: 4 }
                    .graph()
                    .weights
                    .size()
            };
            assert_eq!([6, 1].map(count), counts, "{architecture:?}");
        }
    }
}
