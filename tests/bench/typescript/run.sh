#!/usr/bin/env bash
# The TypeScript codec beside pbf and protobufjs. An argument chooses the workloads that contain it.
set -euo pipefail
cd "$(dirname "$0")/../../.."
[ -n "${XMLDEF_NODE_MODULES:-}" ] || source .ci/rigs.sh
PATH=$XMLDEF_NODE_MODULES/.bin:$PATH

out=target/tmp/typescript-bench
mkdir -p "$out/generated"
cargo build --quiet --workspace --all-features --bin xmldef
for target in typescript proto; do
    target/debug/xmldef generate "$target" tests/bench/schema/manifest.xml --out "$out/generated/$target"
done
cp tests/bench/typescript/*.ts "$out"
cd "$out"
ln -sfn "$XMLDEF_NODE_MODULES" node_modules
pbf generated/proto/workloads.proto >generated/pbf.js
pbjs --target static-module --wrap es6 generated/proto/workloads.proto >generated/protobufjs.js
esbuild main.ts --bundle --format=esm --platform=node --packages=external --log-level=warning --outfile=main.mjs
# With no other thread at work, the process's CPU time is the contender's own.
node --single-threaded-gc --no-concurrent-recompilation main.mjs "$@"
