//! The features of many cases, in the tiles that the kernels give and take.

use ndarray::{Array2, ArrayView2};
use serilab_core::{Job, Result, Series};
use serilab_kernels::{InstructionSet, Row, WIDEST, tiles};

use crate::transform::{Rows, Transform};

pub struct Table {
    /// Each has a row per feature.
    pub tiles: Vec<Vec<Row>>,
    /// The case in each lane, tile after tile.
    pub cases: Vec<usize>,
}

impl Table {
    pub async fn measure(
        transform: &Transform,
        series: &Series,
        cases: Vec<usize>,
        job: &Job,
    ) -> Result<Self> {
        let (tasks, features, mut tiles) =
            (transform.tasks(series, &cases), transform.features(), Vec::new());
        let place = |index, Rows(rows)| {
            if tasks.get(index).1.features.start == 0 {
                tiles.push(Vec::with_capacity(features));
            }
            tiles.last_mut().expect("a tile begins with feature 0").extend_from_slice(&rows);
        };
        job.run(transform, tasks.iter(), place).await?;
        Ok(Self { tiles, cases })
    }

    /// From tables with a row per case, one below the other.
    pub fn from_rows(tables: &[ArrayView2<'_, f32>]) -> Self {
        let rows: Vec<_> = tables.iter().flat_map(|table| table.rows()).collect();
        Self::from_fn(rows.len(), tables[0].ncols(), &|case, feature| rows[case][feature])
    }

    fn from_fn(cases: usize, features: usize, value: &dyn Fn(usize, usize) -> f32) -> Self {
        let row = |first: usize, feature| {
            let mut row = Row::default();
            row.0.iter_mut().zip(first..cases).for_each(|(lane, case)| *lane = value(case, feature));
            row
        };
        let tile = |first| (0..features).map(|feature| row(first, feature)).collect();
        Self { tiles: (0..cases).step_by(WIDEST).map(tile).collect(), cases: (0..cases).collect() }
    }

    pub fn features(&self) -> usize {
        self.tiles[0].len()
    }

    /// Of the case at this place in `cases`.
    pub fn value(&self, place: usize, feature: usize) -> f32 {
        self.tiles[place / WIDEST][feature].0[place % WIDEST]
    }

    /// Features take the lanes, and places the rows.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.features(), self.cases.len(), &|feature, place| self.value(place, feature))
    }

    /// A row per case, for a table of every case.
    pub fn to_rows(&self) -> Array2<f64> {
        let places = self.places();
        Array2::from_shape_fn((places.len(), self.features()), |(case, feature)| {
            self.value(places[case], feature).into()
        })
    }

    /// Where each case is, for a table of every case.
    pub fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.cases.len()];
        self.cases.iter().enumerate().for_each(|(place, &case)| places[case] = place);
        places
    }

    pub fn moments(&self) -> Vec<tiles::Moments> {
        tiles::moments(InstructionSet::best(), &self.tiles, self.cases.len())
    }
}

/// For each feature and then each class, the sum over the first `cases` lanes of the feature times
/// `coefficient(lane, class)`.
pub fn weigh(
    tiles: &[Vec<Row>],
    cases: usize,
    classes: usize,
    coefficient: &dyn Fn(usize, usize) -> f64,
) -> Vec<f32> {
    let mut rows = vec![Row::default(); classes * tiles.len()];
    for (class, rows) in rows.chunks_exact_mut(tiles.len()).enumerate() {
        (0..cases).for_each(|lane| rows[lane / WIDEST].0[lane % WIDEST] = coefficient(lane, class) as f32);
    }
    tiles::weights(InstructionSet::best(), tiles, &rows)
}
