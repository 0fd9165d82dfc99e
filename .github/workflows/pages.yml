name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  group: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: actions/cache@v4
        with:
          path: |
            .tools
            target
            ~/.cargo/registry
          key: pages-${{ hashFiles('Cargo.lock') }}
          restore-keys: pages-
      - name: Fetch the real examples
        run: cut -d ':' -f 1 .github/examples.txt | xargs cargo run --release -- fetch --data target/examples
      - run: cargo xtask site
        env:
          SERILAB_EXAMPLES: target/examples
      - uses: actions/upload-pages-artifact@v3
        with:
          path: dist
      - id: deployment
        uses: actions/deploy-pages@v4
