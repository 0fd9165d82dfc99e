//! One libFuzzer program for every parser. `SERILAB_CORPUS` names a folder whose own name picks the parser.
#![no_main]

mod containers;
mod parsers;
mod seeds;

use std::alloc::System;
use std::path::PathBuf;
use std::sync::LazyLock;

/// What a parser may ask for knowingly. Taking eight times as much, even without touching it, is a crash.
const MEMORY: usize = 32 << 20;

#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, 8 * MEMORY);

type Parser = fn(&[u8]);

static PARSER: LazyLock<Parser> = LazyLock::new(|| {
    let corpus = PathBuf::from(std::env::var_os("SERILAB_CORPUS").expect("`cargo xtask fuzz` sets it"));
    let (parser, seeds): (Parser, _) = match corpus.file_name().and_then(|name| name.to_str()) {
        Some("ts") => (parsers::archive, seeds::texts(&seeds::TS)),
        Some("arff") => (parsers::archive, seeds::texts(&seeds::ARFF)),
        Some("ucr") => (parsers::archive, seeds::texts(&seeds::UCR)),
        Some("table") => (parsers::table, seeds::tables()),
        Some("array") => (parsers::array, seeds::arrays()),
        Some("model") => (parsers::model, seeds::models()),
        Some("workspace") => (parsers::workspace, seeds::workspaces()),
        Some("results") => (parsers::results_and_settings, seeds::texts(&seeds::RESULTS_AND_SETTINGS)),
        _ => panic!("there is no parser {}", corpus.display()),
    };
    for (index, seed) in seeds.iter().enumerate() {
        serilab::files::write(&corpus.join(format!("seed{index}")), seed).expect("the corpus can be written");
    }
    serilab::memory::set_limit(MEMORY as u64);
    parser
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&PARSER); }, |bytes: &[u8]| PARSER(bytes));

libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, room: usize, seed: u32| {
    let changed = (!seed.is_multiple_of(4)).then(|| containers::mutated(&bytes[..size], seed as usize / 4));
    match changed.flatten().filter(|changed| changed.len() <= room) {
        Some(changed) => {
            bytes[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(bytes, size, room),
    }
});
