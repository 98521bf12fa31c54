#!/usr/bin/env bash
# Finds or installs a Rust that can build for wasm32-unknown-unknown, and prints the folder that
# holds its cargo. It tries the Rust on PATH, then rustup, then conda-forge (into .tools/wasm).
set -euo pipefail

target=wasm32-unknown-unknown
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools/wasm"

has_target() {
  [ -d "$("$1" --print target-libdir --target "$target" 2>/dev/null)" ]
}

if has_target "$tools/bin/rustc"; then
  echo "$tools/bin"
elif has_target rustc || { command -v rustup >/dev/null && rustup target add "$target" >&2; }; then
  dirname "$(command -v cargo)"
elif command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$tools" --override-channels --channel conda-forge \
    rust=1.96 "rust-std-$target=1.96" >&2
  echo "$tools/bin"
else
  echo "No Rust here can build for $target. Install rustup or micromamba, then run this again." >&2
  exit 1
fi
