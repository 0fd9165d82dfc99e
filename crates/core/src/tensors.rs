//! Named arrays of numbers: all that a method may store.

use std::collections::BTreeMap;

use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tensors(pub BTreeMap<String, Tensor>);

#[derive(Debug, Clone, PartialEq)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub data: TensorData,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TensorData {
    F32(Vec<f32>),
    F64(Vec<f64>),
    U32(Vec<u32>),
}

/// A number type that a tensor can hold.
pub trait Element: Copy + Into<f64> {
    fn wrap(values: Vec<Self>) -> TensorData;
    fn unwrap(data: TensorData) -> Option<Vec<Self>>;
}

macro_rules! element {
    ($type:ty, $variant:ident) => {
        impl Element for $type {
            fn wrap(values: Vec<Self>) -> TensorData {
                TensorData::$variant(values)
            }

            fn unwrap(data: TensorData) -> Option<Vec<Self>> {
                if let TensorData::$variant(values) = data { Some(values) } else { None }
            }
        }
    };
}
element!(f32, F32);
element!(f64, F64);
element!(u32, U32);

impl Tensors {
    pub fn put<T: Element>(&mut self, name: &str, values: Vec<T>) {
        self.put_shaped(name, &[values.len()], values);
    }

    /// The last axis varies fastest.
    pub fn put_shaped<T: Element>(&mut self, name: &str, shape: &[usize], values: Vec<T>) {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "the shape of `{name}`");
        self.0.insert(name.to_owned(), Tensor { shape: shape.to_vec(), data: T::wrap(values) });
    }

    /// Adds what `save` puts, with `prefix` before each name.
    pub fn nest(&mut self, prefix: &str, save: &dyn Fn(&mut Self)) {
        let mut inner = Self::default();
        save(&mut inner);
        self.0.extend(inner.0.into_iter().map(|(name, tensor)| (format!("{prefix}{name}"), tensor)));
    }

    /// Removes the tensors under `prefix`, and gives them without it.
    pub fn unnest(&mut self, prefix: &str) -> Self {
        let mut inner = Self::default();
        for (name, tensor) in std::mem::take(&mut self.0) {
            match name.strip_prefix(prefix) {
                Some(name) => inner.0.insert(name.to_owned(), tensor),
                None => self.0.insert(name, tensor),
            };
        }
        inner
    }

    /// Removes a tensor of any shape.
    pub fn take<T: Element>(&mut self, name: &str) -> Result<Vec<T>> {
        let values = self.0.remove(name).and_then(|tensor| T::unwrap(tensor.data));
        values.ok_or_else(|| Error::damaged(format_args!("`{name}` is missing")))
    }

    /// Removes a tensor of any shape that must have only finite values.
    pub fn take_finite<T: Element>(&mut self, name: &str) -> Result<Vec<T>> {
        let shape = self.0.get(name).map(|tensor| tensor.shape.clone()).unwrap_or_default();
        self.take_shaped(name, &shape)
    }

    /// Removes a tensor that must have this shape and only finite values.
    pub fn take_shaped<T: Element>(&mut self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let fits = self.0.get(name).is_some_and(|tensor| tensor.shape == shape);
        let values: Vec<T> = self.take(name)?;
        if fits && values.iter().all(|&value| value.into().is_finite()) {
            Ok(values)
        } else {
            Err(Error::damaged(format_args!("`{name}` has the wrong shape or values")))
        }
    }
}
