name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # Pinned, so that a new clippy lint does not fail an unchanged project.
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/serilab
            ~/.cargo/registry
          key: ci-${{ hashFiles('Cargo.lock') }}
          restore-keys: ci-
      - run: sudo apt-get update && sudo apt-get install --yes libvulkan1 mesa-vulkan-drivers
      - run: bash .ci/run
