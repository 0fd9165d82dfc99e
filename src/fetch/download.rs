//! One download, with retries.

use std::io::{self, Read};
use std::sync::mpsc;
use std::time::Duration;

const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// A server that is silent for this long has stalled.
const PATIENCE: Duration = Duration::from_secs(60);
/// Several times the largest file of the archives.
const MOST_BYTES: u64 = 8_000_000_000;

/// Is told the bytes so far, and their total where it is known.
pub type Watcher<'a> = &'a dyn Fn(u64, Option<u64>);

enum Failure {
    /// With how long the server asked to be left alone.
    Passing(String, Option<Duration>),
    Lasting(String),
}

/// The error is a clause for the user.
pub fn download(address: &str, watch: Watcher<'_>) -> Result<Vec<u8>, String> {
    let agent: ureq::Agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .user_agent(concat!("serilab/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(PATIENCE))
        .timeout_recv_response(Some(PATIENCE))
        .build()
        .into();
    let mut attempt = 1;
    loop {
        match request(&agent, address, watch) {
            Ok(bytes) => return Ok(bytes),
            Err(Failure::Passing(_, asked)) if attempt < ATTEMPTS => {
                std::thread::sleep(asked.unwrap_or(FIRST_PAUSE * 2_u32.pow(attempt - 1)).min(LONGEST_PAUSE));
            }
            Err(Failure::Passing(problem, _) | Failure::Lasting(problem)) => return Err(problem),
        }
        attempt += 1;
    }
}

fn request(agent: &ureq::Agent, address: &str, watch: Watcher<'_>) -> Result<Vec<u8>, Failure> {
    let response = agent.get(address).call().map_err(|error| match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => Failure::Lasting(error.to_string()),
        _ => Failure::Passing(error.to_string(), None),
    })?;
    let (status, total) = (response.status(), response.body().content_length());
    if status.is_server_error() || [408, 429].contains(&status.as_u16()) {
        let asked =
            response.headers().get("retry-after").and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        return Err(Failure::Passing(format!("status {status}"), asked.map(Duration::from_secs)));
    } else if !status.is_success() {
        return Err(Failure::Lasting(format!("status {status}")));
    }
    // ureq can only limit the time for a whole body, so a thread reads and this one watches the clock.
    let (mut body, (sender, chunks), mut bytes) =
        (response.into_body().into_reader(), mpsc::sync_channel(4), Vec::new());
    std::thread::spawn(move || -> Option<()> {
        loop {
            let mut chunk = vec![0; 1 << 16];
            let read = body.read(&mut chunk).map(|length| chunk[..length].to_vec());
            sender.send(read).ok()?;
        }
    });
    while total.unwrap_or(0).max(bytes.len() as u64) <= MOST_BYTES {
        let chunk = chunks.recv_timeout(PATIENCE).unwrap_or(Err(io::ErrorKind::TimedOut.into()));
        match chunk.map_err(|error| Failure::Passing(format!("the transfer broke off: {error}"), None))? {
            chunk if chunk.is_empty() => return Ok(bytes),
            chunk => bytes.extend(chunk),
        }
        watch(bytes.len() as u64, total);
    }
    Err(Failure::Lasting(format!("the file is larger than {} GB", MOST_BYTES / 1_000_000_000)))
}
