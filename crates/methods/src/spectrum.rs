//! The magnitudes of a real series' Fourier transform.

use std::sync::Arc;

use rustfft::algorithm::{BluesteinsAlgorithm, Radix4};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection};

pub struct Spectrum {
    // One algorithm that takes any length. The planner would add all the others to the page's download.
    fft: BluesteinsAlgorithm<f32>,
    buffer: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Spectrum {
    pub fn new(steps: usize) -> Self {
        let inner = Radix4::new((2 * steps - 1).next_power_of_two(), FftDirection::Forward);
        let fft = BluesteinsAlgorithm::new(steps, Arc::new(inner));
        Self { scratch: vec![Complex32::ZERO; fft.get_inplace_scratch_len()], buffer: Vec::new(), fft }
    }

    /// From frequency 0 to half the sampling rate.
    pub fn magnitudes(&mut self, values: &[f32]) -> Vec<f32> {
        // A large level would leak into the other frequencies through rounding.
        let total = crate::preprocess::sum([values].into_iter(), |value| value);
        let mean = (total / values.len() as f64) as f32;
        self.buffer.clear();
        self.buffer.extend(values.iter().map(|value| Complex32::from(value - mean)));
        self.fft.process_with_scratch(&mut self.buffer, &mut self.scratch);
        self.buffer[0] = (total as f32).into();
        let size = |term: &Complex32| (f64::from(term.re).powi(2) + f64::from(term.im).powi(2)).sqrt() as f32;
        self.buffer[..=values.len() / 2].iter().map(size).collect()
    }
}
