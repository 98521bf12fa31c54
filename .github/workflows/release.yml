# A tag such as v0.1.0 makes a release with binaries, the crate, the SDK, the image and the chart,
# and publishes the SDK to npm.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      TOOLWATCH_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - name: The tag names the version that is released
        run: |
          test "v$(cargo pkgid --package toolwatch | sed 's/.*[@#]//')" = "$GITHUB_REF_NAME"
          test "v$(node -p 'require("./sdk-wasm/package.json").version')" = "$GITHUB_REF_NAME"
      - run: .ci/run
      - name: Pack the crate, the SDK and the chart
        run: |
          PATH=$PWD/.tools/bin:$PATH
          mkdir dist
          cargo package --locked --package toolwatch
          cp target/package/*.crate dist/
          # npm accepts a package's provenance only where the package names the repository that built it.
          (cd sdk-wasm && npm pkg set repository.url="git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git")
          (cd sdk-wasm && npm pack --pack-destination ../dist)
          helm package deploy/helm/toolwatch --destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/

  binary:
    strategy:
      matrix:
        # The platforms that the embedded engine is published for. An older glibc runs in more places.
        include:
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release
      - name: The binary runs the demo
        run: TOOLWATCH_BIN=$PWD/target/release/toolwatch node --test tests/e2e/installed.test.mjs
      - name: Pack the binary
        run: tar -czf "toolwatch-$GITHUB_REF_NAME-$PLATFORM.tar.gz" LICENSE -C target/release toolwatch
        env:
          PLATFORM: ${{ matrix.platform }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: toolwatch-*.tar.gz

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: docker build --file deploy/Dockerfile --tag "toolwatch:${GITHUB_REF_NAME#v}" .
      - run: docker save "toolwatch:${GITHUB_REF_NAME#v}" | gzip > "toolwatch-$GITHUB_REF_NAME-image.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: toolwatch-*.tar.gz

  release:
    needs: [check, binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: List the checksums
        run: sha256sum -- toolwatch-* > SHA256SUMS
      - name: Publish the release
        run: |
          if [[ $GITHUB_REF_NAME = *-* ]]; then early=true; else early=false; fi
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --prerelease="$early" --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}

  # Last, since a version on npm can never be replaced.
  npm:
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      # The npm of Node 24 signs in as a trusted publisher.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - name: Publish the SDK
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            npm config set "$(npm config get registry | sed 's/^https*://'):_authToken" "$NPM_TOKEN"
          fi
          if [[ $GITHUB_REF_NAME = *-* ]]; then tag=next; else tag=latest; fi
          npm publish ./toolwatch-sdk-*.tgz --access public --tag "$tag"
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
