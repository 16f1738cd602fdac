#!/bin/bash
# Runs every linter over the project, or over the files named after the build folder.
set -u
build=$1
shift
status=0

matching() {
    if [ ${#chosen[@]} -gt 0 ]; then
        printf '%s\n' "${chosen[@]}"
    else
        git ls-files -co --exclude-standard
    fi | grep -v "^tests/data/" | grep -E "$1"
}

# check PATTERN COMMAND...: runs the command over the matching files.
check() {
    matching "$1" | xargs -r "${@:2}"
    [ "${PIPESTATUS[1]}" -eq 0 ] || status=1
}

chosen=("$@")
check '\.(c|h|cpp)$' clang-format --dry-run --Werror
check '\.c$' -n 1 -P "$(nproc)" scripts/tidy.sh "$build"
check '\.(sh|bash)$|^\.ci/run$' shellcheck
check '\.py$' flake8
check '^(scripts|cli)/.*\.py$' mypy --strict --no-error-summary --cache-dir "$build/mypy"
python3 scripts/layers.py || status=1
exit $status
