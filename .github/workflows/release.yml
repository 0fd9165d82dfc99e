name: Release

# A tag drafts a release. A manual run only builds its files.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  program:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, because a program needs a C library at least as new as its builder's.
          - { name: linux-x64, runner: ubuntu-22.04 }
          - { name: linux-arm64, runner: ubuntu-22.04-arm }
          - { name: macos-arm64, runner: macos-15 }
          - { name: macos-x64, runner: macos-15-intel }
          - { name: windows-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    env:
      FOLDER: serilab-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo install --locked --path . --features gpu --root installed
        env:
          CARGO_PROFILE_RELEASE_STRIP: "true"
      - name: Run the built-in benchmark
        run: installed/bin/serilab
      - name: Pack it with its completions
        run: |
          mkdir -p "$FOLDER/completions"
          cp installed/bin/* README.md LICENSE-* "$FOLDER"
          for pair in bash:serilab.bash zsh:_serilab fish:serilab.fish powershell:serilab.ps1; do
            installed/bin/serilab completions "${pair%:*}" >"$FOLDER/completions/${pair#*:}"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$FOLDER.zip" "$FOLDER"; else tar -czf "$FOLDER.tar.gz" "$FOLDER"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.FOLDER }}
          path: ${{ env.FOLDER }}.*
          if-no-files-found: error

  site:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: cargo xtask site && mv dist serilab-site && zip -r serilab-site.zip serilab-site
      - uses: actions/upload-artifact@v4
        with:
          name: serilab-site
          path: serilab-site.zip
          if-no-files-found: error

  installs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: .ci/installs

  draft:
    if: github.ref_type == 'tag'
    needs: [program, site, installs]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum serilab-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." serilab-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
