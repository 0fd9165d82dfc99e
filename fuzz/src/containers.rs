//! Mutates one tensor or the header of a container. Nearly any other change is refused before our loaders see it.

use libfuzzer_sys::fuzzer_mutate;
use serde_json::Value;
use serilab::formats::container::Container;
use serilab_core::TensorData;

/// `None` if the bytes are no container, or the change has left none.
pub fn mutated(bytes: &[u8], seed: usize) -> Option<Vec<u8>> {
    let containers = ["model", "data set"].map(|kind| Container { kind, version: 1 });
    let (container, (mut header, mut tensors)): (_, (Value, _)) =
        containers.iter().find_map(|container| Some((container, container.unpack(bytes).ok()?)))?;
    let choice = seed % (tensors.0.len() * 4 / 3 + 1);
    let Some(tensor) = tensors.0.values_mut().nth(choice) else {
        let mut text = header.to_string().into_bytes();
        mutate(&mut text);
        header = serde_json::from_slice(&text).ok()?;
        return Some(container.pack(&header, &tensors));
    };
    let length = match &mut tensor.data {
        TensorData::F32(values) => mutate(values),
        TensorData::F64(values) => mutate(values),
        TensorData::U32(values) => mutate(values),
    };
    let row: usize = tensor.shape.iter().skip(1).product();
    match tensor.shape.first_mut() {
        Some(rows) if row > 0 && length.is_multiple_of(row) => *rows = length / row,
        _ => tensor.shape = vec![length],
    }
    Some(container.pack(&header, &tensors))
}

/// Gives the new length.
fn mutate<T: bytemuck::Pod>(values: &mut Vec<T>) -> usize {
    let size = size_of_val(&values[..]);
    values.resize(values.len() + 4, T::zeroed());
    let room = size_of_val(&values[..]);
    let length = fuzzer_mutate(bytemuck::cast_slice_mut(values), size, room) / size_of::<T>();
    values.truncate(length);
    length
}
