#!/usr/bin/env bash
# Fuzzes the targets that are named, or all, for RUNS inputs each: a million by default.
# It needs a C++ compiler. Logs go to corpus/, and findings to artifacts/.
# `run.sh TARGET FILE` runs the one input in FILE.
set -euo pipefail
input=$([ -f "${2:-}" ] && realpath "$2" || true)
cd "$(dirname "$0")"

# Each target, the feature that builds it, and the most bytes in an input.
targets="
protocol compiler 512
entities compiler 512
kbengine compiler 512
bigworld compiler 512
proto compiler 256
descriptor compiler 4096
catalog compiler 2048
messages codec 768
json codec 256
engine codec 256
frames server 256
handshakes server 384
calls server 96
replicas server 384
frozen server 384
cluster server 256
rows server 256
tables server 256
scripts server 128
"

# The sanitizer is not in stable Rust yet.
export RUSTC_BOOTSTRAP=1 RUSTC_WRAPPER=$PWD/instrument.sh CFLAGS=-DLUA_USE_APICHECK
# A stack for each allocation would take half of the time. With one input, it is there.
[ -n "$input" ] || export ASAN_OPTIONS=malloc_context_size=0:detect_stack_use_after_return=0:quarantine_size_mb=16
host=$(rustc --print host-tuple)
status=0
while read -r target feature max_len; do
    if [[ -z $target || ($# -gt 0 && " $* " != *" $target "*) ]]; then
        continue
    fi
    cargo build --quiet --release --target "$host" --no-default-features --features "$feature" --bin "$target"
    program=target/$host/release/$target
    if [ -n "$input" ]; then
        XMLDEF_FUZZ_ALL=1 exec "$program" "$input"
    fi

    corpus=corpus/$target
    mkdir -p "$corpus" artifacts
    options=("$corpus" -max_len="$max_len" -len_control=0 -reload=0 -timeout=20 -artifact_prefix="artifacts/$target-")
    # Lua and the run time's caches free late, which would set off a slow search after many inputs.
    # Leaks are still looked for at the end.
    options+=(-detect_leaks=0)
    # With so much code, keeping these scores would take several times as long as the inputs do.
    options+=(-entropic=0 -use_counters=0)
    if XMLDEF_FUZZ_CORPUS=$corpus "$program" "${options[@]}" -runs="${RUNS:-1000000}" 2>"$corpus.log" &&
        { [ "$feature" != compiler ] || XMLDEF_FUZZ_ALL=1 "$program" "${options[@]}" -runs=0 2>>"$corpus.log"; }; then
        echo "$target: $(grep -m 1 DONE "$corpus.log")"
    else
        echo "$target: FAILED, see tests/fuzz/$corpus.log"
        status=1
    fi
done <<<"$targets"
exit $status
