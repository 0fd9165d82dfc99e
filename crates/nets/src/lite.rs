//! LITE (Ismail-Fawaz et al. 2023), and LITEMV (2025) for several channels.
//!
//! The papers join the first layer's learned and frozen outputs. All that follows treats channels apart
//! until it mixes them, so here they stay apart as streams, each in whole vectors, whose mixes are added.

use crate::graph::{Filters, Graph, Node, Separate};

const WIDTH: usize = 32;
const LENGTHS: [usize; 3] = [40, 20, 10];

pub fn lite(net: &mut Graph, x: Node, channels_apart: bool) -> Node {
    let mut streams = match channels_apart {
        true => {
            LENGTHS.map(|taps| net.separable(&[x], Separate { taps, dilation: 1, outputs: WIDTH })).to_vec()
        }
        false => vec![net.convolve(x, Filters::new(&LENGTHS, WIDTH))],
    };
    streams.push(net.frozen(x, frozen_filters(), channels_apart));
    for (taps, dilation) in [(20, 2), (10, 4)] {
        streams = streams.into_iter().map(|stream| net.batch_norm(stream, None, true)).collect();
        streams = vec![net.separable(&streams, Separate { taps, dilation, outputs: WIDTH })];
    }
    let maps = net.batch_norm(streams[0], None, true);
    net.maps = Some(maps);
    net.average_steps(maps)
}

/// Filters for increases, for decreases, and for peaks.
fn frozen_filters() -> Vec<Vec<f32>> {
    let alternating = |first: f32| {
        [2, 4, 8, 16, 32, 64]
            .map(|taps| (0..taps).map(|tap| if tap % 2 == 0 { first } else { -first }).collect())
    };
    let peaks = [4, 8, 16, 32, 64].map(|size: usize| {
        let rise = (1..=size / 4).map(move |step| (4.0 * step as f32 / size as f32).powi(2));
        [-1.0, 2.0, -1.0]
            .into_iter()
            .flat_map(|height| rise.clone().chain(rise.clone().rev()).map(move |value| height * value))
            .collect()
    });
    alternating(-1.0).into_iter().chain(alternating(1.0)).chain(peaks).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conventions::Conventions;
    use crate::graph::Mode;
    use crate::processor::Processor;

    #[test]
    fn the_frozen_filters_are_those_of_the_specification() {
        let filters = frozen_filters();
        assert!(
            filters.iter().map(Vec::len).eq([2, 4, 8, 16, 32, 64, 2, 4, 8, 16, 32, 64, 6, 12, 24, 48, 96])
        );
        assert_eq!([&filters[1], &filters[7]], [&[-1.0, 1.0, -1.0, 1.0], &[1.0, -1.0, 1.0, -1.0]]);
        assert_eq!(filters[12], [-1.0, -1.0, 2.0, 2.0, -1.0, -1.0]);
        assert_eq!(filters[13], [-0.25, -1.0, -1.0, -0.25, 0.5, 2.0, 2.0, 0.5, -0.25, -1.0, -1.0, -0.25]);
    }

    #[test]
    fn frozen_filters_are_padded_as_any_other_and_sum_channels_or_keep_them_apart() {
        let (cpu, steps, filters) = (Processor::cpu(), 70, frozen_filters());
        let value = |case: usize, step: usize, channel: usize| {
            ((step * step + 7 * channel + 3 * case) % 11) as f32 - 5.0
        };
        let cases: Vec<f32> =
            (0..2 * steps * 2).map(|index| value(index / 2 / steps, index / 2 % steps, index % 2)).collect();
        let plain = |case, step: usize, channel, filter: &[f32]| {
            let place =
                |tap: usize| (step + tap).checked_sub((filter.len() - 1) / 2).filter(|&place| place < steps);
            filter
                .iter()
                .enumerate()
                .filter_map(|(tap, weight)| Some(weight * value(case, place(tap)?, channel)))
                .sum::<f32>()
        };
        for (apart, width) in [(false, 17), (true, 34)] {
            let (mut graph, x) = Graph::new(steps, 2, Conventions::Keras);
            graph.frozen(x, filters.clone(), apart);
            let output =
                graph.run(cpu.ops, &[], cpu.tensor([2, steps, 2], cases.clone()), Mode::Measuring).logits;
            assert_eq!(output.dims(), [2, steps, width]);
            for (index, found) in output.to_data().iter::<f32>().enumerate() {
                let (case, step, map) = (index / width / steps, index / width % steps, index % width);
                let channels = if apart { map / 17..map / 17 + 1 } else { 0..2 };
                let expected = channels
                    .map(|channel| plain(case, step, channel, &filters[map % 17]))
                    .sum::<f32>()
                    .max(0.0);
                assert!((found - expected).abs() < 1e-3, "{apart} {index}: {found} is not {expected}");
            }
        }
    }
}
