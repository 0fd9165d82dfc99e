//! Random numbers that repeat.

use rand::{Rng, SeedableRng};

/// A generator that gives the same numbers on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one purpose, so that no draw depends on what else drew before it.
pub fn random(seed: u64, purpose: &str, index: u64) -> Random {
    let mix = |state: u64, word: u64| Random::seed_from_u64(state ^ word).next_u64();
    let start = Random::seed_from_u64(seed).next_u64();
    Random::seed_from_u64(purpose.bytes().map(u64::from).chain([index]).fold(start, mix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_seed_purpose_and_index_has_its_own_stream() {
        let streams = [(0, "a", 0), (1, "a", 0), (0, "b", 0), (0, "a", 1), (3, "b", 0)];
        let firsts = streams.map(|(seed, purpose, index)| random(seed, purpose, index).next_u64());
        assert_eq!(std::collections::BTreeSet::from(firsts).len(), streams.len());
    }
}
