//! Decision trees in one list of nodes.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Error, Result, Tensors};

/// Marks the `test` of a leaf, whose other bits are a class.
const LEAF: u32 = 1 << 31;

/// Tree after tree, each with a branch ahead of its left side and that ahead of its right.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trees {
    #[serde(with = "bulk")]
    roots: Vec<u32>,
    /// A feature, or a marked class.
    #[serde(with = "bulk")]
    tests: Vec<u32>,
    /// How far ahead a branch has its right side. In a leaf, 1 if the next node is another of its classes.
    #[serde(with = "bulk")]
    jumps: Vec<u32>,
    /// A threshold, or the class's share of the leaf.
    #[serde(with = "bulk")]
    values: Vec<f32>,
}

impl Trees {
    pub fn count(&self) -> usize {
        self.roots.len()
    }

    pub fn begin(&mut self) {
        self.roots.push(self.tests.len() as u32);
    }

    fn push(&mut self, test: u32, jump: u32, value: f32) {
        self.tests.push(test);
        self.jumps.push(jump);
        self.values.push(value);
    }

    /// Returns the node, for `turn_right`.
    pub fn branch(&mut self, feature: usize, threshold: f32) -> usize {
        self.push(feature as u32, 0, threshold);
        self.tests.len() - 1
    }

    /// What follows is the right side of this branch.
    pub fn turn_right(&mut self, branch: usize) {
        self.jumps[branch] = (self.tests.len() - branch) as u32;
    }

    pub fn leaf(&mut self, shares: impl Iterator<Item = (usize, f32)>) {
        shares.for_each(|(class, share)| self.push(LEAF | class as u32, 1, share));
        *self.jumps.last_mut().expect("a leaf has a class") = 0;
    }

    pub fn append(&mut self, other: &Self) {
        self.roots.extend(other.roots.iter().map(|root| root + self.tests.len() as u32));
        self.tests.extend_from_slice(&other.tests);
        self.jumps.extend_from_slice(&other.jumps);
        self.values.extend_from_slice(&other.values);
    }

    /// Adds one tree's class shares for a case to `votes`.
    pub fn vote(&self, tree: usize, feature: impl Fn(usize) -> f32, votes: &mut [f64]) {
        let mut node = self.roots[tree] as usize;
        loop {
            let (test, jump, value) = (self.tests[node], self.jumps[node] as usize, self.values[node]);
            if test < LEAF {
                node += if feature(test as usize) <= value { 1 } else { jump };
                continue;
            }
            votes[(test - LEAF) as usize] += f64::from(value);
            if jump == 0 {
                return;
            }
            node += 1;
        }
    }

    pub fn save(&self, tensors: &mut Tensors) {
        tensors.put("trees.roots", self.roots.clone());
        tensors.put("trees.tests", self.tests.clone());
        tensors.put("trees.jumps", self.jumps.clone());
        tensors.put("trees.values", self.values.clone());
    }

    pub fn load(tensors: &mut Tensors, features: usize, classes: usize) -> Result<Self> {
        let (roots, tests): (Vec<u32>, Vec<u32>) =
            (tensors.take("trees.roots")?, tensors.take("trees.tests")?);
        let nodes = tests.len();
        let (jumps, values): (Vec<u32>, Vec<f32>) =
            (tensors.take_shaped("trees.jumps", &[nodes])?, tensors.take_shaped("trees.values", &[nodes])?);
        // Every step goes forward, so a walk ends.
        let is_sound = |node: usize| {
            let (test, jump) = (tests[node], jumps[node] as usize);
            jump < nodes - node
                && match test.checked_sub(LEAF) {
                    Some(class) => (class as usize) < classes && values[node] > 0.0,
                    None => (test as usize) < features && jump > 1,
                }
        };
        if roots.is_empty() || roots.iter().any(|&root| root as usize >= nodes) || !(0..nodes).all(is_sound) {
            return Err(Error::damaged("a tree is impossible"));
        }
        Ok(Self { roots, tests, jumps, values })
    }
}
