//! The encoding of messages between workers of one build. Nothing is ever stored in it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// A value that can cross to another thread or worker.
pub trait Wire: Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Wire for T {}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("messages hold only types of known length")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|error| {
        Error::new(format!("a worker's message was unreadable ({error})"), "Reload the page.")
    })
}

/// For `#[serde(with = …)]`: moves a vector of numbers as one block of bytes.
pub mod bulk {
    use bytemuck::Pod;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(values: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}
