#!/usr/bin/env bash
# Cargo's RUSTC_WRAPPER for `run.sh`. Only our own crates report their coverage, which keeps each run
# short, and lets all builds share the libraries.
rustc=("$@")
if [[ " $* " == *" --target "* && ${CARGO_PKG_NAME:-} == xmldef-* ]]; then
    rustc+=(-Cpasses=sancov-module -Cforce-frame-pointers -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table})
    # Only the run time has `unsafe`. To optimize it fully would take longer than the runs do.
    if [[ " $* " == *" xmldef_rt"[=\ ]* ]]; then
        rustc+=(-Zsanitizer=address -Copt-level=1 -Clto=off)
    fi
fi
exec "${rustc[@]}"
