#!/usr/bin/env bash
# A world's tick as it grows, and beside bevy_replicon and Colyseus. The first run builds Bevy.
set -euo pipefail
cd "$(dirname "$0")/../../.."
[ -n "${XMLDEF_NODE_MODULES:-}" ] || source .ci/rigs.sh

here=tests/bench/replication
out=target/replication
NODE_PATH=$XMLDEF_NODE_MODULES "$XMLDEF_NODE_MODULES/.bin/esbuild" "$here/colyseus.ts" \
    --bundle --format=esm --platform=node --log-level=warning --outfile="$out/colyseus.mjs"
# The libraries that the main workspace has too keep its versions.
[ -e "$here/Cargo.lock" ] || cp Cargo.lock "$here/"
cargo run --quiet --release --manifest-path "$here/Cargo.toml" --target-dir "$out" -- "$out/colyseus.mjs"
