//! Dropped files as inputs. A worker may wait for a blob, so a large file is streamed and never held whole.

use std::io::{self, BufReader, Read};

use js_sys::Uint8Array;
use serilab_formats::Input;
use web_sys::{Blob, FileReaderSync};

/// Many files are only looked into, so the pieces start small.
const PIECE_BYTES: [f64; 2] = [65_536.0, 4_194_304.0];

pub fn inputs(names: Vec<String>, blobs: &[Blob]) -> Vec<Input> {
    names.into_iter().zip(blobs).map(|(name, blob)| input(name, blob.clone())).collect()
}

pub fn input(name: String, blob: Blob) -> Input {
    Input::new(name, blob.size() as u64, move |consume| {
        let capacity = blob.size().min(PIECE_BYTES[1]) as usize;
        consume(&mut BufReader::with_capacity(capacity, Pieces { blob: &blob, position: 0.0 }));
        Ok(())
    })
}

struct Pieces<'a> {
    blob: &'a Blob,
    position: f64,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted =
            self.position.max(PIECE_BYTES[0]).min(buffer.len() as f64).min(self.blob.size() - self.position);
        if wanted == 0.0 {
            return Ok(0);
        }
        let piece = self.blob.slice_with_f64_and_f64(self.position, self.position + wanted);
        let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
        let bytes = Uint8Array::new(&bytes.map_err(|_| io::Error::other("the browser lost it"))?.into());
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as f64;
        Ok(length)
    }
}
