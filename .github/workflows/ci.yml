name: Test

on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Install the minimum supported Rust version
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      # Its cache key includes the rustc version, so it follows the toolchain step.
      - uses: Swatinem/rust-cache@v2
      # xtask installs zsh, fish and Python from conda-forge with micromamba.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          generate-run-shell: false
      - uses: actions/cache@v6
        with:
          path: ~/.cache/cudafit
          key: tools-${{ runner.os }}-${{ hashFiles('xtask/src/tools.rs') }}
      - name: Set the repository and release for the probe's download links
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          release=$(gh release list --exclude-drafts --exclude-pre-releases --limit 1 --json tagName --jq '.[].tagName')
          echo "CUDAFIT_REPOSITORY=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" >> "$GITHUB_ENV"
          echo "CUDAFIT_RELEASE=$release" >> "$GITHUB_ENV"
      - run: .ci/run
      # The build that passed the browser tests is the one that is deployed.
      - uses: actions/upload-pages-artifact@v5
        with:
          path: dist
