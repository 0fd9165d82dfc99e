//! Serilab's own files: safetensors, with a versioned JSON header and a checksum in the metadata.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serilab_core::{Error, Result, Tensor, TensorData, Tensors};

/// The only metadata key, since several would be written in no fixed order.
const KEY: &str = "serilab";

/// A kind of file, at the newest version that this build writes.
pub struct Container {
    pub kind: &'static str,
    pub version: u32,
}

/// Read on its own first, so that a newer file is recognised whatever else has changed.
#[derive(Deserialize)]
struct Stamp {
    kind: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Envelope<'a> {
    kind: &'a str,
    version: u32,
    checksum: u32,
    #[serde(borrow)]
    header: &'a RawValue,
}

/// Whether the bytes begin like a safetensors file: a small 64-bit length, then JSON.
pub fn is_container(bytes: &[u8]) -> bool {
    bytes.get(4..9) == Some(b"\0\0\0\0{")
}

impl Container {
    pub fn pack(&self, header: &impl Serialize, tensors: &Tensors) -> Vec<u8> {
        let header = &serde_json::value::to_raw_value(header).expect("headers are plain data");
        let envelope =
            Envelope { kind: self.kind, version: self.version, checksum: checksum(header, tensors), header };
        let metadata = [(KEY.to_owned(), serde_json::to_string(&envelope).expect("headers are plain data"))];
        let views = tensors.0.iter().map(|(name, tensor)| {
            let (dtype, bytes) = raw(&tensor.data);
            (name, TensorView::new(dtype, tensor.shape.clone(), bytes).expect("a tensor fills its shape"))
        });
        safetensors::serialize(views, Some(metadata.into_iter().collect()))
            .expect("tensors fill their shapes")
    }

    pub fn unpack<H: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(H, Tensors)> {
        let kind = self.kind;
        let foreign = || {
            Error::new(
                format!("this is not a Serilab {kind} file"),
                format!("Choose a {kind} that Serilab saved."),
            )
        };
        if !is_container(bytes) {
            return Err(foreign());
        }
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(Error::damaged)?;
        let envelope =
            metadata.metadata().as_ref().and_then(|metadata| metadata.get(KEY)).ok_or_else(foreign)?;
        let stamp: Stamp = serde_json::from_str(envelope).map_err(Error::damaged)?;
        if stamp.kind != kind {
            return Err(foreign());
        }
        if stamp.version > self.version {
            let problem = format!(
                "this {kind} has format {}, and this Serilab reads up to {}",
                stamp.version, self.version
            );
            return Err(Error::new(problem, "It was saved by a newer Serilab: update to open it."));
        }
        let envelope: Envelope<'_> = serde_json::from_str(envelope).map_err(Error::damaged)?;
        let mut tensors = Tensors::default();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(Error::damaged)?.iter() {
            let data = match view.dtype() {
                Dtype::F32 => TensorData::F32(bytemuck::pod_collect_to_vec(view.data())),
                Dtype::F64 => TensorData::F64(bytemuck::pod_collect_to_vec(view.data())),
                Dtype::U32 => TensorData::U32(bytemuck::pod_collect_to_vec(view.data())),
                _ => return Err(Error::damaged("it holds an unknown type of number")),
            };
            tensors.0.insert(name.to_owned(), Tensor { shape: view.shape().to_vec(), data });
        }
        // A fuzzer would never get past the checksum.
        if checksum(envelope.header, &tensors) != envelope.checksum && !cfg!(fuzzing) {
            return Err(Error::damaged("its checksum does not match"));
        }
        Ok((serde_json::from_str(envelope.header.get()).map_err(Error::damaged)?, tensors))
    }
}

const _: () = assert!(cfg!(target_endian = "little"), "safetensors is little-endian");

fn raw(data: &TensorData) -> (Dtype, &[u8]) {
    match data {
        TensorData::F32(values) => (Dtype::F32, bytemuck::cast_slice(values)),
        TensorData::F64(values) => (Dtype::F64, bytemuck::cast_slice(values)),
        TensorData::U32(values) => (Dtype::U32, bytemuck::cast_slice(values)),
    }
}

/// CRC-32 of the header's text, then of each tensor's name and bytes in the order of the names.
fn checksum(header: &RawValue, tensors: &Tensors) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header.get().as_bytes());
    for (name, tensor) in &tensors.0 {
        hasher.update(name.as_bytes());
        hasher.update(raw(&tensor.data).1);
    }
    hasher.finalize()
}
