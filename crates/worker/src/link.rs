//! One end of a message channel, as something to await.

use futures::StreamExt;
use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use futures::lock::Mutex;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serilab_core::{Error, Result, wire};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, MessageEvent, MessagePort};

/// A message is an array of its encoded value and then any blobs.
pub struct Link {
    port: MessagePort,
    inbox: Mutex<UnboundedReceiver<Result<Array>>>,
    interrupter: UnboundedSender<Result<Array>>,
    _listener: Closure<dyn Fn(MessageEvent)>,
}

impl Link {
    pub fn new(port: MessagePort) -> Self {
        let (interrupter, inbox) = unbounded();
        let sender = interrupter.clone();
        let listener = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| {
            _ = sender.unbounded_send(Ok(event.data().unchecked_into()));
        });
        port.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        Self { port, inbox: Mutex::new(inbox), interrupter, _listener: listener }
    }

    pub fn send(&self, message: &impl Serialize, blobs: &[Blob]) -> Result<()> {
        self.send_bytes(&wire::encode(message), blobs)
    }

    pub fn send_bytes(&self, bytes: &[u8], blobs: &[Blob]) -> Result<()> {
        let bytes = Uint8Array::from(bytes);
        let message = Array::of1(&bytes).concat(&blobs.iter().collect::<Array>());
        self.port
            .post_message_with_transferable(&message, &Array::of1(&bytes.buffer()))
            .map_err(browser_error)
    }

    pub async fn receive<T: DeserializeOwned>(&self) -> Result<(T, Vec<Blob>)> {
        let (bytes, blobs) = self.receive_bytes().await?;
        Ok((wire::decode(&bytes)?, blobs))
    }

    pub async fn receive_bytes(&self) -> Result<(Vec<u8>, Vec<Blob>)> {
        let message = self.inbox.lock().await.next().await.expect("the link holds a sender")?;
        let bytes = message.shift().unchecked_into::<Uint8Array>().to_vec();
        Ok((bytes, message.iter().map(JsCast::unchecked_into).collect()))
    }

    /// Makes whoever waits for a message get `error` instead.
    pub fn interrupt(&self, error: Error) {
        _ = self.interrupter.unbounded_send(Err(error));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.port.set_onmessage(None);
        self.port.close();
    }
}

pub fn blob(bytes: &[u8]) -> Result<Blob> {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(browser_error)
}

pub async fn bytes(blob: &Blob) -> Result<Vec<u8>> {
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.map_err(browser_error)?).to_vec())
}

pub fn browser_error(error: JsValue) -> Error {
    let detail =
        error.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message())).or(error.as_string());
    Error::new(
        format!("the browser reported “{}”", detail.unwrap_or_default()),
        "Try again, or reload the page.",
    )
}
