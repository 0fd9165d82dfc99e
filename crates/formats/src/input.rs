//! A file that can be read from its start any number of times, without being held in memory.

use std::io::{self, Read};
use std::rc::Rc;

use serilab_core::{Error, Result};

use crate::{File, zipped};

type Consumer<'a> = &'a mut dyn FnMut(&mut dyn Read);
type Lender = dyn Fn(Consumer<'_>) -> Result<()>;

#[derive(Clone)]
pub struct Input {
    /// With its folders, if it has any.
    pub name: String,
    pub size: u64,
    lend: Rc<Lender>,
}

impl Input {
    /// `lend` opens the file and hands it to its argument.
    pub fn new(name: String, size: u64, lend: impl Fn(Consumer<'_>) -> Result<()> + 'static) -> Self {
        Self { name, size, lend: Rc::new(lend) }
    }

    pub fn of_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        Self::new(name.to_owned(), bytes.len() as u64, move |consume| {
            consume(&mut &bytes[..]);
            Ok(())
        })
    }

    /// Any error names the file.
    pub fn read<T>(&self, work: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let (mut work, mut outcome) = (Some(work), None);
        (self.lend)(&mut |reader| outcome = work.take().map(|work| work(reader)))
            .and_then(|()| outcome.expect("an open file is lent once"))
            .map_err(|error| error.in_file(&self.name))
    }

    /// Its first bytes.
    pub fn head(&self, most: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        _ = bytes.try_reserve_exact(most.min(self.size).try_into().unwrap_or(0));
        self.read(|reader| reader.take(most).read_to_end(&mut bytes).map_err(unreadable))?;
        Ok(bytes)
    }

    pub fn whole(&self) -> Result<File> {
        Ok(File { name: self.name.clone(), bytes: self.head(u64::MAX)? })
    }

    /// The files in a zip, named by their path through it.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let entries = zipped::entries(Shared(Rc::new(self.whole()?.bytes)))
            .map_err(|error| error.in_file(&self.name))?;
        let input = |entry: zipped::Entry<Shared>| {
            Self::new(format!("{}/{}", self.name, entry.path), entry.size(), move |consume| {
                entry.lend(consume)
            })
        };
        Ok(entries.into_iter().map(input).collect())
    }
}

#[derive(Clone)]
struct Shared(Rc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub fn unreadable(error: io::Error) -> Error {
    Error::new(format!("it could not be read ({error})"), "Check that it is still there and whole.")
}
