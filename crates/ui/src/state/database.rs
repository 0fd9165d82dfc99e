//! Keeping records in IndexedDB, each under its own key, so that two tabs never overwrite each other.

use idb::{Database, ObjectStore, Transaction, TransactionMode};
use js_sys::Array;
use leptos::prelude::location;
use serilab_core::{Error, Result};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::records::Record;

const VERSION: u32 = 1;
const STORE: &str = "records";

/// Every record in the order of its creation, or why it cannot be read.
pub async fn load() -> Result<Vec<Result<(Record, Blob)>>> {
    let read = async { open(TransactionMode::ReadOnly).await?.1.get_all(None, None)?.await };
    let problem = "the work kept in this browser could not be opened";
    let values = read.await.map_err(|_| {
        Error::new(problem, "Storage may be switched off, or a newer Serilab may have used it.")
    })?;
    let record = |value: JsValue| {
        let pair: Array = value.unchecked_into();
        Ok((Record::from_json(&pair.get(0).as_string().unwrap_or_default())?, pair.get(1).unchecked_into()))
    };
    Ok(values.into_iter().map(record).collect())
}

pub async fn save(record: &Record, blob: &Blob) -> Result<()> {
    let json = record.to_json();
    let saved =
        change(|store| store.put(&Array::of2(&json.into(), blob), Some(&record.key().into())).map(drop))
            .await;
    saved.ok_or_else(|| {
        let fix = "Its storage is full or switched off. Remove data sets that you no longer need, or export the \
                   workspace before you close or reload the page.";
        Error::new("this browser could not keep your latest work", fix)
    })
}

pub async fn delete(keys: &[String]) -> Result<()> {
    let deleted =
        change(|store| keys.iter().try_for_each(|key| store.delete(JsValue::from(key)).map(drop))).await;
    deleted.ok_or_else(|| {
        Error::new("this browser could not delete the stored copy", "Clear this site's data in its settings.")
    })
}

async fn change(edit: impl FnOnce(&ObjectStore) -> Result<(), idb::Error>) -> Option<()> {
    let (transaction, store) = open(TransactionMode::ReadWrite).await.ok()?;
    edit(&store).ok()?;
    transaction.await.ok()?.is_committed().then_some(())
}

async fn open(mode: TransactionMode) -> Result<(Transaction, ObjectStore), idb::Error> {
    // Other sites may share this origin under other paths.
    let path = location().pathname().unwrap_or_default();
    let name = format!("serilab {}", path.trim_end_matches("index.html"));
    let database = Database::builder(&name)
        .version(VERSION)
        .add_object_store(ObjectStore::builder(STORE))
        .build()
        .await?;
    let transaction = database.transaction(&[STORE], mode)?;
    // Takes effect when the transaction ends, and leaves no connection to block a later upgrade.
    database.close();
    let store = transaction.object_store(STORE)?;
    Ok((transaction, store))
}
