#!/usr/bin/env bash
# Lints and tests the codec for other processors: aarch64 and older x86-64 under qemu, and wasm32 under
# Node, with the client side of the run time. It needs Debian on x86-64, Rust, Node and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/install.sh

step() { printf '\n-- %s (at %ss)\n' "$1" "$SECONDS"; }

arm=aarch64-unknown-linux-gnu
wasm=wasm32-unknown-unknown
x86=x86_64-unknown-linux-gnu

step "Emulators and a linker"
install_debian qemu-aarch64 qemu-user
install_debian aarch64-linux-gnu-gcc --no-install-recommends gcc-aarch64-linux-gnu libc6-dev-arm64-cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc

step "The standard library for both targets"
# A built one must be of the very same compiler, and conda-forge has only the source for each version.
version=$(rustc --version | cut -d' ' -f2)
sysroot=$rigs/sysroot-$version
if [ ! -f "$sysroot/complete" ]; then
    source=$rigs/rust-src-$version
    [ -d "$source/lib" ] || micromamba create -q -y -p "$source" -c conda-forge "rust-src=$version"
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zforce-unstable-if-unmarked -Copt-level=1 -Cdebuginfo=0" \
        cargo build --quiet --release --locked --features compiler-builtins-mem --target $arm --target $wasm \
        --manifest-path "$source/lib/rustlib/src/rust/library/sysroot/Cargo.toml" --target-dir "$sysroot/build"
    for target in $arm $wasm; do
        mkdir -p "$sysroot/lib/rustlib/$target/lib"
        cp "$sysroot/build/$target/release/deps/"*.rlib "$sysroot/lib/rustlib/$target/lib"
    done
    rm -r "$sysroot/build"
    touch "$sysroot/complete"
fi
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS="--sysroot=$sysroot"
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="--sysroot=$sysroot"

step "Format and clippy"
cp Cargo.lock tests/targets/
cargo fmt --manifest-path tests/targets/Cargo.toml --package xmldef-targets --package xmldef-wire --check
cargo clippy --quiet --package xmldef-rt --target $arm --target $wasm -- --deny warnings
cargo clippy --quiet --package xmldef-rt --target $wasm --features connection -- --deny warnings

# With clippy as their compiler, the tests are linted as they are built.
run_tests() {
    RUSTC_WORKSPACE_WRAPPER=clippy-driver \
        cargo test --quiet --workspace --manifest-path tests/targets/Cargo.toml --target-dir target/targets "$@"
}

step "wasm32"
CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER="node $PWD/tests/targets/node/run.mjs" run_tests --target $wasm

# Under qemu, optimizing saves more time than it takes.
export CARGO_PROFILE_DEV_OPT_LEVEL=1

step "aarch64"
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu" \
    run_tests --target $arm

step "x86-64 without AVX2, and without a quick PEXT"
for cpu in Nehalem EPYC-Rome; do
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER="qemu-x86_64 -cpu $cpu,check=off" \
        run_tests --target $x86 -- wire:: against_prost a_long_list
done

step "Done"
