//! Sorting and thinning outside hot loops. Every use of the standard sorts, and every `collect` into a `BTreeMap`, adds
//! a copy of the algorithm to the page's download; these share one.

use std::cmp::Ordering;

/// The indices below `count`, in order. Equal ones keep theirs.
#[inline(never)]
pub fn ranking(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    order
}

/// A stable sort.
pub fn sorted<T>(items: Vec<T>, compare: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    let order = ranking(items.len(), &|a, b| compare(&items[a], &items[b]));
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| items[index].take()).collect()
}

/// Fills a `BTreeMap` or `BTreeSet` by insertion.
pub fn inserted<T, C: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}

/// Up to `most` of the indices below `count`, evenly spread.
pub fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> {
    // The product can outgrow WebAssembly's `usize`.
    let (count, taken) = (count as u64, most.min(count) as u64);
    (0..taken).map(move |index| (index * count / taken) as usize)
}
