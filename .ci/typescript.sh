#!/usr/bin/env bash
# Lints all our TypeScript, and checks the run time's types. `--write` also formats and mends it.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$XMLDEF_NODE_MODULES/.bin:$PATH

biome check --error-on-warnings "$@"
tsc --project xmldef-build/runtimes/typescript
tsc --project xmldef-build/runtimes/typescript --lib es2022,dom
