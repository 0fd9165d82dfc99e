# What `cargo xtask` installs, in the project's tools folder, where rustup cannot add the wasm target.
name: serilab
channels:
  - conda-forge
dependencies:
  - rust=1.96
  - rust-std-wasm32-unknown-unknown=1.96
  - trunk=0.21.14
