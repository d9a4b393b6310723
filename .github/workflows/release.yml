name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    strategy:
      matrix:
        include:
          # zig links against glibc 2.17, which old login nodes have. A static musl build could
          # not load the driver's libraries.
          - platform: linux-64
            runner: ubuntu-24.04
            options: --zig --compatibility manylinux2014
          - platform: linux-aarch64
            runner: ubuntu-24.04-arm
            options: --zig --compatibility manylinux2014
          # Links the C runtime statically, so the binary does not need Microsoft's redistributable.
          - platform: win-64
            runner: windows-2022
            rustflags: -C target-feature=+crt-static
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      pages: read
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install the tools
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          rustup default stable
          pip install "maturin[zig]>=1.9,<2"
      - name: Set the probe's site URL, if the repository has a Pages site
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          site=$(gh api "repos/$GITHUB_REPOSITORY/pages" --jq .html_url) || site=
          echo "CUDAFIT_SITE=$site" >> "$GITHUB_ENV"
      - name: Build the wheel
        run: maturin build --release --manifest-path probe/Cargo.toml --out release ${{ matrix.options }}
      - name: Install it, and run it outside the checkout
        run: |
          pip install release/*.whl
          cd "$RUNNER_TEMP"
          test "$(cudafit --version)" = "cudafit ${GITHUB_REF_NAME#v}"
          cudafit advise --gpu 8.6 --driver 580
          cudafit probe
      # core/src/report/obtain.rs generates download links with these file names.
      - name: Pack the same binary as an archive
        run: |
          python -m zipfile --extract release/*.whl unpacked
          cp LICENSE unpacked/*.data/scripts/
          cd unpacked/*.data/scripts
          if [ "$PLATFORM" = win-64 ]; then
            python -m zipfile --create "../../../release/cudafit-$PLATFORM.zip" cudafit.exe LICENSE
          else
            chmod +x cudafit
            tar czf "../../../release/cudafit-$PLATFORM.tar.gz" cudafit LICENSE
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: cudafit-${{ matrix.platform }}
          path: release
          if-no-files-found: error

  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: cudafit-*
          merge-multiple: true
      - name: Create the release with all artifacts and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum cudafit-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes cudafit-* SHA256SUMS
