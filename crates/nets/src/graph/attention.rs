//! Multi-head self-attention (Vaswani et al. 2017).

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::layout::Start;
use super::{Graph, Node};

impl Graph {
    pub fn attention(&mut self, x: Node, [heads, size]: [usize; 2], dropout: f32) -> Node {
        let (Node { steps, channels, .. }, limit) =
            (x, self.conventions.weight_limit(x.channels, heads * size));
        let projections =
            [["query", "query_bias"], ["key", "key_bias"], ["value", "value_bias"]].map(|[weights, bias]| {
                [
                    self.weights.add(weights, [heads, channels, size], Start::Uniform(limit)),
                    self.weights.add(bias, [heads, 1, size], Start::ZEROS),
                ]
            });
        let merge = self.weights.add("merge", [heads, size, channels], Start::Uniform(limit));
        let bias = self.weights.add("bias", [1, 1, channels], Start::ZEROS);
        let [rows, pairs, inner] = [heads * steps, steps, size.min(channels + 1)].map(|count| count as u64);
        self.multiplications += rows * inner * (2 * pairs + 4 * channels as u64);
        self.values += rows * (5 * pairs + 4 * inner);

        self.layer([steps, channels], move |pass| {
            let (x, merge) = (pass.output(x), pass.weights(merge));
            let cases = x.dims()[0];
            // With a constant channel, a bias is one more row of its projection.
            let x = Tensor::cat(vec![x.clone(), Tensor::ones([cases, steps, 1], &x.device())], 2);
            let [query, key, value] =
                projections.map(|slots| Tensor::cat(slots.map(|slot| pass.weights(slot)).into(), 1));
            let query = query / (size as f32).sqrt();
            let project = |weights: Tensor<3>| {
                let weights = weights.swap_dims(0, 1).reshape([1, channels as i64 + 1, -1]);
                let projected = pass.ops.convolve(x.clone(), (weights, &[1]), None, false);
                projected.reshape([cases as i64, steps as i64, heads as i64, -1]).swap_dims(1, 2)
            };
            // Where heads are wider than the data, multiplying their matrices first gives the same for less.
            let (queries, keys, values, merge) = if channels < size {
                let plain = x.clone().unsqueeze_dim::<4>(1);
                (project(query.matmul(key.transpose())), plain.clone(), plain, value.matmul(merge))
            } else {
                (project(query), project(key), project(value), merge)
            };
            let shares = pass.drop_out(softmax(queries.matmul(keys.transpose()), 3), dropout);
            let gathered = shares.matmul(values).swap_dims(1, 2).reshape([cases as i64, steps as i64, -1]);
            let merge = merge.reshape([1, -1, channels as i64]);
            pass.ops.convolve(gathered, (merge, &[1]), Some(pass.weights(bias)), false)
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Array3, Axis};
    use rand::RngExt;
    use serilab_core::random;

    use super::*;
    use crate::graph::Mode;
    use crate::processor::Processor;

    #[test]
    fn equals_the_formula_with_narrow_and_with_wide_heads() {
        let (cpu, steps, channels, heads) = (Processor::cpu(), 5, 3, 2);
        for size in [2, 8] {
            let (mut graph, input) = Graph::new(steps, channels, crate::conventions::Conventions::Keras);
            graph.attention(input, [heads, size], 0.5);
            let mut rng = random(0, "attention", 0);
            let mut noise = |count| (0..count).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f32>>();
            let (weights, case) =
                (graph.weights.split(&cpu.flat(noise(graph.weights.size()))), noise(steps * channels));
            let found = graph
                .run(cpu.ops, &weights, cpu.tensor([1, steps, channels], case.clone()), Mode::Measuring)
                .logits;

            let array = |tensor: &Tensor<3>| {
                Array3::from_shape_vec(tensor.dims(), tensor.to_data().iter::<f32>().collect()).unwrap()
            };
            let of_head = |slot: usize, head| array(&weights[slot]).index_axis(Axis(0), head).to_owned();
            let x = Array2::from_shape_vec((steps, channels), case).unwrap();
            let mut expected = Array2::<f32>::zeros((steps, channels)) + of_head(7, 0);
            for head in 0..heads {
                let [q, k, v] = [0, 2, 4].map(|slot| x.dot(&of_head(slot, head)) + of_head(slot + 1, head));
                let scores = (q.dot(&k.t()) / (size as f32).sqrt()).mapv(f32::exp);
                expected +=
                    &(&scores / scores.sum_axis(Axis(1)).insert_axis(Axis(1))).dot(&v).dot(&of_head(6, head));
            }
            assert!(
                array(&found).iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-5),
                "heads of {size}"
            );
        }
    }
}
