#!/usr/bin/env bash
# Lints all our TypeScript, and checks the run time's types. `--write` also formats and mends it.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$XMLDEF_NODE_MODULES/.bin:$PATH

biome check --error-on-warnings "$@"
tsc --project xmldef-build/runtimes/typescript
tsc --project xmldef-build/runtimes/typescript --lib es2022,dom

# Biome knows no `.jslib`, so it gets a copy. Unity takes only ECMAScript 5 there.
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
cp xmldef-build/runtimes/csharp/Transports/Sockets.jslib "$copy/Sockets.js"
cd "$copy"
biome lint --error-on-warnings --skip=complexity/useArrowFunction --skip=complexity/useOptionalChain Sockets.js
biome format --indent-style=space --line-width=100 Sockets.js
