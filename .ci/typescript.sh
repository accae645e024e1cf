#!/usr/bin/env bash
# Lints all our TypeScript, and checks the types of the run time and of the Colyseus benchmark.
# `--write` also formats and mends it.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$XMLDEF_NODE_MODULES/.bin:$PATH

biome check --error-on-warnings "$@"
tsc --project xmldef-build/runtimes/typescript
tsc --project xmldef-build/runtimes/typescript --lib es2022,dom

copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT

# tsc looks for packages only beside the source and above it.
mkdir "$copy/replication"
cp tests/bench/replication/{colyseus.ts,tsconfig.json} "$copy/replication"
ln -s "$XMLDEF_NODE_MODULES" "$copy/replication/node_modules"
tsc --project "$copy/replication"

# Biome knows no `.jslib`, so it gets a copy. Unity takes only ECMAScript 5 there.
cp xmldef-build/runtimes/csharp/Transports/Sockets.jslib "$copy/Sockets.js"
cd "$copy"
biome lint --error-on-warnings --skip=complexity/useArrowFunction --skip=complexity/useOptionalChain Sockets.js
biome format --indent-style=space --line-width=100 Sockets.js
