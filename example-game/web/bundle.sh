#!/usr/bin/env bash
# Checks the page's types, and bundles it into public/game.js or into the file that is named.
# Build the game first: its build script generates the client in protocol/.
set -euo pipefail
cd "$(dirname "$0")"
tools=${XMLDEF_NODE_MODULES:-../../tests/typescript/node_modules}/.bin

"$tools/tsc" --project .
"$tools/esbuild" src/main.ts --bundle --format=esm --target=es2022 --log-level=warning \
    --banner:js="// Generated from src/ by bundle.sh. Do not edit." --outfile="${1:-public/game.js}"
