//! An LSTM (Hochreiter and Schmidhuber 1997) run over whole sequences, a few cases at a time.
//!
//! Its weights are one matrix. The rows take the last state, the step's channels and a constant 1. The
//! columns give the input, forget, candidate and output gates.

use fearless_simd::dispatch;

use super::flushed;
use super::product::{self, Panels, Windows, block_rows, copy_rows, stride};
use crate::lanes::Aligned;
use crate::{InstructionSet, WIDEST};

/// The gradient of the weights is gathered over this many steps at a time.
const SPAN: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub steps: usize,
    pub inputs: usize,
    pub units: usize,
}

impl Shape {
    fn terms(&self) -> usize {
        self.units + self.inputs + 1
    }
}

pub struct Lstm {
    set: InstructionSet,
    shape: Shape,
    weights: Aligned,
}

/// What the backward pass needs, by step and then by case.
pub struct Trace {
    terms: Aligned,
    gates: Aligned,
    /// One step more than the others, for the zeros at the start.
    cells: Aligned,
}

impl Lstm {
    /// The most cases that one call takes.
    pub fn cases(set: InstructionSet) -> usize {
        block_rows(set)
    }

    pub fn new(set: InstructionSet, shape: Shape, weights: &[f32]) -> Self {
        let (mut packed, panels) =
            (Aligned::default(), Panels { rows: shape.terms(), columns: 4 * shape.units });
        panels.write(weights, 0, packed.filled(panels.size(), 0.0));
        Self { set, shape, weights: packed }
    }

    /// Writes each case's last state.
    pub fn forward(&self, cases: &[f32], states: &mut [f32]) -> Trace {
        let (Shape { steps, inputs, units }, set) = (self.shape, self.set);
        let (block, width, row) = (block_rows(set), self.shape.terms(), stride(4 * units));
        let mut trace =
            Trace { terms: Aligned::default(), gates: Aligned::default(), cells: Aligned::default() };
        let terms = trace.terms.sized((steps + 1) * block * width + WIDEST);
        let (gates, cells) =
            (trace.gates.sized(steps * block * row), trace.cells.sized((steps + 1) * block * units));
        for (index, case) in cases.chunks(steps * inputs).enumerate() {
            for (values, terms) in case.chunks(inputs).zip(terms.chunks_mut(block * width)) {
                terms[index * width + units..][..inputs].copy_from_slice(values);
                terms[index * width + width - 1] = 1.0;
            }
        }
        // The logistic function is tanh at half the scale, so one pass serves all four gates.
        let scales: Vec<f32> = (0..4 * units).map(|gate| if gate / units == 2 { 1.0 } else { 0.5 }).collect();
        let starts: Vec<usize> = (0..block).map(|case| case * width).collect();
        let mut squashed = vec![0.0; block * units];
        for (step, gates) in gates.chunks_exact_mut(block * row).enumerate() {
            let (now, next) = terms[step * block * width..].split_at_mut(block * width);
            product::multiply(
                set,
                Windows { values: now, starts: &starts, width },
                self.weights.values(),
                4 * units,
                gates,
            );
            let (before, after) =
                cells[step * block * units..][..2 * block * units].split_at_mut(block * units);
            dispatch!(set.0, _ => {
                for (case, gates) in gates.chunks_exact_mut(row).enumerate() {
                    for (gate, scale) in gates.iter_mut().zip(&scales) {
                        *gate = scale * tanh(scale * *gate) + (1.0 - scale);
                    }
                    remember(gates, &before[case * units..][..units], &mut after[case * units..][..units]);
                }
                squash(after, &mut squashed);
                for (case, squashed) in squashed.chunks_exact(units).enumerate() {
                    let opening = &gates[case * row + 3 * units..];
                    for ((state, gate), cell) in next[case * width..].iter_mut().zip(opening).zip(squashed) {
                        *state = gate * cell;
                    }
                }
            });
        }
        copy_rows(&terms[steps * block * width..], width, states, units, units);
        trace
    }
}

/// The weights in the form that the backward pass takes.
pub struct LstmBackward {
    set: InstructionSet,
    shape: Shape,
    /// The rows of the weights that gradients flow through.
    columns: usize,
    transposed: Aligned,
}

impl LstmBackward {
    pub fn new(set: InstructionSet, shape: Shape, weights: &[f32], wants_inputs: bool) -> Self {
        let (columns, gates) = (shape.units + if wants_inputs { shape.inputs } else { 0 }, 4 * shape.units);
        let (mut transposed, panels) = (Aligned::default(), Panels { rows: gates, columns });
        panels.write_transposed(&weights[..columns * gates], 0, transposed.filled(panels.size(), 0.0));
        Self { set, shape, columns, transposed }
    }

    /// From the gradient of the last states, gives those of the weights and, if wanted, of the cases.
    pub fn run(&self, trace: &Trace, gradient: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let (Shape { steps, units, .. }, set, columns) = (self.shape, self.set, self.columns);
        let (block, width, row, back) =
            (block_rows(set), self.shape.terms(), stride(4 * units), stride(columns));
        let [mut of_terms, mut of_gates, mut of_weights] = [(); 3].map(|()| Aligned::default());
        let (of_terms, of_gates) = (of_terms.sized(block * back), of_gates.sized(SPAN * block * row));
        let of_weights = of_weights.sized(width.next_multiple_of(block) * row);
        let inputs = columns - units;
        let mut of_cases = vec![0.0; gradient.len() / units * steps * inputs];
        let (mut of_cells, mut squashed) = (vec![0.0; block * units], vec![0.0; block * units]);
        let gate_starts: Vec<usize> = (0..block).map(|case| case * row).collect();
        let term_starts: Vec<usize> = (0..SPAN * block).map(|case| case * width).collect();
        copy_rows(gradient, units, of_terms, back, units);
        for step in (0..steps).rev() {
            let (gates, cells) =
                (&trace.gates.values()[step * block * row..], &trace.cells.values()[step * block * units..]);
            let slopes = &mut of_gates[step % SPAN * block * row..][..block * row];
            dispatch!(set.0, _ => {
                squash(&cells[block * units..], &mut squashed);
                for (case, of_cells) in of_cells.chunks_exact_mut(units).enumerate() {
                    let seen = [&gates[case * row..], &cells[case * units..], &squashed[case * units..]];
                    unwind(seen, &of_terms[case * back..], of_cells, &mut slopes[case * row..]);
                }
            });
            let windows = Windows { values: slopes, starts: &gate_starts, width: 4 * units };
            product::multiply(set, windows, self.transposed.values(), columns, of_terms);
            if inputs > 0 {
                copy_rows(&of_terms[units..], back, &mut of_cases[step * inputs..], steps * inputs, inputs);
            }
            if step % SPAN == 0 {
                let (values, starts) = (
                    &trace.terms.values()[step * block * width..],
                    &term_starts[..SPAN.min(steps - step) * block],
                );
                product::add_transposed(
                    set,
                    Windows { values, starts, width },
                    of_gates,
                    4 * units,
                    of_weights,
                );
            }
        }
        let mut weights = vec![0.0; width * 4 * units];
        copy_rows(of_weights, row, &mut weights, 4 * units, 4 * units);
        (weights, of_cases)
    }
}

#[inline(always)]
fn quarters(gates: &[f32], units: usize) -> [&[f32]; 4] {
    [&gates[..units], &gates[units..][..units], &gates[2 * units..][..units], &gates[3 * units..][..units]]
}

#[inline(always)]
fn remember(gates: &[f32], before: &[f32], after: &mut [f32]) {
    let ([input, forget, candidate, _], before) = (quarters(gates, after.len()), &before[..after.len()]);
    for (unit, after) in after.iter_mut().enumerate() {
        *after = forget[unit] * before[unit] + input[unit] * candidate[unit];
    }
}

/// Takes the gradients of one case's state and cells back through one step.
#[inline(always)]
fn unwind(
    [gates, before, squashed]: [&[f32]; 3],
    of_states: &[f32],
    of_cells: &mut [f32],
    of_gates: &mut [f32],
) {
    let units = of_cells.len();
    let [input, forget, candidate, output] = quarters(gates, units);
    let (before, squashed, of_states) = (&before[..units], &squashed[..units], &of_states[..units]);
    let (of_input, rest) = of_gates.split_at_mut(units);
    let (of_forget, rest) = rest.split_at_mut(units);
    let (of_candidate, rest) = rest.split_at_mut(units);
    let of_output = &mut rest[..units];
    for unit in 0..units {
        let (i, f, g, o, c) = (input[unit], forget[unit], candidate[unit], output[unit], squashed[unit]);
        let state = flushed(of_states[unit]);
        let cell = flushed(of_cells[unit] + state * o * (1.0 - c * c));
        of_input[unit] = cell * g * i * (1.0 - i);
        of_forget[unit] = cell * before[unit] * f * (1.0 - f);
        of_candidate[unit] = cell * i * (1.0 - g * g);
        of_output[unit] = state * c * o * (1.0 - o);
        of_cells[unit] = cell * f;
    }
}

#[inline(always)]
fn squash(values: &[f32], out: &mut [f32]) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = tanh(value);
    }
}

/// Within 2e-7, and free of branches and calls so that loops over it are vectorised.
#[inline(always)]
fn tanh(value: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let power = value.clamp(-10.0, 10.0) * (2.0 * std::f32::consts::LOG2_E);
    let rounded = power + ROUNDER;
    let x = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0
        + x * (1.0
            + x * (1.0 / 2.0 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0))))));
    1.0 - 2.0 / (series * f32::from_bits(rounded.to_bits() << 23) + 1.0)
}
