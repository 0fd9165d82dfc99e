//! The values of many cases in one contiguous buffer.

use std::ops::Range;

use ndarray::{ArrayView2, ArrayViewMut2};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Tensors};

/// Cases with the same channels and any lengths. Each case is stored channel after channel, and a
/// missing value is NaN.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Series {
    channels: usize,
    /// Case `i` owns `values[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    #[serde(with = "crate::wire::bulk")]
    values: Vec<f32>,
}

impl Series {
    /// The longest case that readers accept. Kernels count steps in `f32`, which is exact up to here.
    pub const MOST_STEPS: usize = 16_000_000;

    /// # Panics
    /// If `channels` is 0.
    pub fn new(channels: usize) -> Self {
        assert!(channels > 0, "a series has at least one channel");
        Self { channels, bounds: vec![0], values: Vec::new() }
    }

    /// Builds cases of one length from `value(case, channel, step)`.
    pub fn from_fn(shape: [usize; 3], mut value: impl FnMut(usize, usize, usize) -> f32) -> Self {
        let [cases, channels, steps] = shape;
        let mut series = Self::new(channels);
        series.values.reserve_exact(cases * channels * steps);
        for case in 0..cases {
            for channel in 0..channels {
                series.values.extend((0..steps).map(|step| value(case, channel, step)));
            }
            series.end_case();
        }
        series
    }

    /// Takes over `values`, which holds cases of these lengths one after another.
    ///
    /// # Panics
    /// If the lengths are not positive, or do not add up to the values.
    pub fn from_values(channels: usize, steps: impl IntoIterator<Item = usize>, values: Vec<f32>) -> Self {
        let mut series = Self { values, ..Self::new(channels) };
        for steps in steps {
            assert!(steps > 0, "a case has a step");
            series.bounds.push(series.bounds[series.len()] + steps * channels);
        }
        assert_eq!(series.bounds[series.len()], series.values.len(), "the cases fill the values");
        series
    }

    /// Appends a case given channel after channel.
    ///
    /// # Panics
    /// If the values are not a whole, positive number of steps.
    pub fn push(&mut self, values: &[f32]) {
        self.values.extend_from_slice(values);
        self.end_case();
    }

    /// The values that it can hold without growing.
    pub fn room(&self) -> usize {
        self.values.capacity()
    }

    /// Makes room for this many values in all, if it can.
    pub fn make_room(&mut self, values: usize) {
        _ = self.values.try_reserve_exact(values.saturating_sub(self.values.len()));
    }

    /// The memory that its values take.
    pub fn bytes(&self) -> f64 {
        4.0 * self.values.len() as f64
    }

    fn end_case(&mut self) {
        let added = self.values.len() - self.bounds[self.len()];
        assert!(added > 0 && added.is_multiple_of(self.channels), "a case fills every channel equally");
        self.bounds.push(self.values.len());
    }

    /// The number of cases.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of steps in one case.
    pub fn steps(&self, case: usize) -> usize {
        self.span(case).len() / self.channels
    }

    /// The steps in the shortest and in the longest case.
    pub fn length_range(&self) -> (usize, usize) {
        let lengths = (0..self.len()).map(|case| self.steps(case));
        (lengths.clone().min().unwrap_or(0), lengths.max().unwrap_or(0))
    }

    /// Every value, case after case.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// One case, channel after channel.
    pub fn case_values(&self, case: usize) -> &[f32] {
        &self.values[self.span(case)]
    }

    /// One case as channels × steps.
    pub fn case(&self, case: usize) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.channels, self.steps(case)), self.case_values(case))
            .expect("a case fills every channel equally")
    }

    pub fn case_mut(&mut self, case: usize) -> ArrayViewMut2<'_, f32> {
        let (shape, span) = ((self.channels, self.steps(case)), self.span(case));
        ArrayViewMut2::from_shape(shape, &mut self.values[span]).expect("a case fills every channel equally")
    }

    pub fn channel(&self, case: usize, channel: usize) -> &[f32] {
        let steps = self.steps(case);
        &self.case_values(case)[channel * steps..][..steps]
    }

    pub fn channel_mut(&mut self, case: usize, channel: usize) -> &mut [f32] {
        let (steps, start) = (self.steps(case), self.bounds[case]);
        &mut self.values[start + channel * steps..][..steps]
    }

    /// The number of missing values.
    pub fn missing(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }

    /// A copy of these cases, in this order.
    pub fn select(&self, cases: &[usize]) -> Self {
        let mut chosen = Self::new(self.channels);
        chosen.values.reserve_exact(cases.iter().map(|&case| self.span(case).len()).sum());
        for &case in cases {
            chosen.push(self.case_values(case));
        }
        chosen
    }

    /// A copy of these channels of every case, in this order.
    pub fn select_channels(&self, channels: &[usize]) -> Self {
        let mut chosen = Self::new(channels.len());
        chosen.values.reserve_exact(self.values.len() / self.channels * channels.len());
        for case in 0..self.len() {
            for &channel in channels {
                chosen.values.extend_from_slice(self.channel(case, channel));
            }
            chosen.end_case();
        }
        chosen
    }

    /// Case indices from the shortest to the longest, so that neighbours share SIMD lanes well.
    pub fn by_length(&self) -> Vec<usize> {
        crate::order::ranking(self.len(), &|a, b| self.steps(a).cmp(&self.steps(b)))
    }

    pub fn save(&self, tensors: &mut Tensors) {
        tensors.put("series.steps", (0..self.len()).map(|case| self.steps(case) as u32).collect());
        tensors.put("series.values", self.values.clone());
    }

    pub fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let steps: Vec<u32> = tensors.take("series.steps")?;
        let values: Vec<f32> = tensors.take("series.values")?;
        let total: u64 = steps.iter().map(|&steps| u64::from(steps)).sum();
        if values.is_empty()
            || steps.contains(&0)
            || total.checked_mul(channels as u64) != Some(values.len() as u64)
        {
            return Err(Error::damaged("its series do not match their lengths"));
        }
        Ok(Self::from_values(channels, steps.into_iter().map(|steps| steps as usize), values))
    }

    fn span(&self, case: usize) -> Range<usize> {
        self.bounds[case]..self.bounds[case + 1]
    }
}
