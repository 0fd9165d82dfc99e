//! Prints how fast files are parsed on one thread: `cargo run --release --example reading_speed FILE...`

use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for path in std::env::args().skip(1) {
        let (bytes, mut best) = (std::fs::read(&path)?, f64::INFINITY);
        for _ in 0..5 {
            let start = Instant::now();
            serilab::formats::read(&path, &bytes, &Default::default())?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        println!("{:5.0} MB/s  {path}", bytes.len() as f64 / 1e6 / best);
    }
    Ok(())
}
