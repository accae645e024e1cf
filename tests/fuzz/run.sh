#!/usr/bin/env bash
# Fuzzes the targets that are named, or all, each for SECONDS_EACH under AddressSanitizer and 2 GiB.
# SANITIZER=none gives the compiler's targets, which have no `unsafe`, many more runs.
# It needs `cargo install --locked cargo-fuzz` and a C++ compiler. Findings go to artifacts/.
set -euo pipefail
cd "$(dirname "$0")"

# seed TARGET FILE...: the files, with a NUL between each two.
seed() {
    mkdir -p "corpus/$1"
    for file in "${@:2}"; do cat "$file"; printf '\0'; done | head -c -1 >"corpus/$1/seed-$(basename "$2")"
}
realm=../schemas/realm/scripts/entity_defs
keep=../schemas/keep/entity_defs
seed protocol ../schemas/features/{base,shapes}.xml
seed protocol ../schemas/net/arena.xml
seed kbengine <(echo '<root><Avatar hasClient="true"/><Monster/></root>') $realm/{types.xml,Avatar.def,components/Combat.def,Account.def,Monster.def}
seed bigworld <(echo '<root><Guard/><Vault/></root>') $keep/{alias.xml,Guard.def,Vault.def,Types.def}
mkdir -p corpus/descriptor
# Past its header, a descriptor.bin is JSON.
for file in ../released/0.1/{keep,realm}.bin ../schemas/shop_new/released/1.bin; do
    tail -c +45 "$file" >"corpus/descriptor/seed-$(basename "$file")"
done
# Every word of the languages, for the mutator to insert.
cat ../../docs/xmldef.xsd ../schemas/*/*.xml $realm/*.* $keep/* ../../xmldef-build/src/frontend/*/*.rs |
    grep -oE '"[A-Za-z_0-9]{2,24}"|</?[A-Za-z]+/?>' | tr -d '"' | sort -u | sed 's/.*/"&"/' >corpus/words

# The sanitizer is not in stable Rust yet.
export RUSTC_BOOTSTRAP=1
options="--fuzz-dir . --codegen-units 16 --sanitizer ${SANITIZER:-address}"
cargo fuzz build $options
# Lua frees late, which would set off a slow search for leaks after every input.
[ $# -gt 0 ] || set -- $(cargo fuzz list --fuzz-dir .)
printf '%s\n' "$@" | xargs -P "$(nproc)" -I{} sh -c "cargo fuzz run $options {} -- \
    -max_total_time=${SECONDS_EACH:-300} -rss_limit_mb=2048 -timeout=20 -len_control=0 -detect_leaks=0 \
    -dict=corpus/words >corpus/{}.log 2>&1
    status=\$?; echo \"{}: \$(tail -n 1 corpus/{}.log)\"; exit \$status"
