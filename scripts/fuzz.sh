#!/bin/sh
# Runs each fuzzer from its seeds: fuzz.sh BUILD [LIBFUZZER_OPTION...]
# A finding is left in BUILD as NAME-crash-*, NAME-leak-* or NAME-timeout-*.
set -u
build=$1
shift
status=0
for seeds in tests/fuzz/seeds/${ONLY:-*}; do
    name=$(basename "$seeds")
    mkdir -p "$build/corpus/$name"
    if "$build/fuzz_$name" -seed=1 -timeout=20 -close_fd_mask=3 -artifact_prefix="$build/$name-" \
        "$@" "$build/corpus/$name" "$seeds" >"$build/$name.log" 2>&1; then
        echo "fuzz_$name: $(grep '^Done' "$build/$name.log")"
    else
        tail -n 40 "$build/$name.log"
        status=1
    fi
done
exit $status
