#!/bin/sh
# Installs what is missing of the named groups in packages.txt.
set -eu

wanted=$(awk -v groups=" $* " 'index(groups, " " $1 " ") { $1 = ""; print }' \
    "$(dirname "$0")/packages.txt" | tr ' ' '\n' | sort -u)

if ! command -v apt-get >/dev/null; then
    # Nothing can be checked here, so go on and let a missing tool speak for itself.
    [ -z "${PMUKIT_HAVE_PACKAGES:-}" ] || exit 0
    echo "This needs the equivalents of these Debian packages:" >&2
    echo "$wanted" | xargs >&2
    echo "Install them, then run again with PMUKIT_HAVE_PACKAGES=1." >&2
    exit 1
fi

missing=
for package in $wanted; do
    # Ubuntu ships perf with its kernel tools.
    if [ "$package" = linux-perf ] && grep -qs '^ID=ubuntu' /etc/os-release; then
        package=linux-tools-generic
    fi
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Missing packages:$missing" >&2
as_root=
if [ "$(id -u)" -ne 0 ]; then
    as_root=sudo
    answer=no
    if [ -t 0 ] && command -v sudo >/dev/null; then
        printf 'Install them with sudo apt-get? [Y/n] ' >&2
        read -r answer
    fi
    case $answer in
    '' | [Yy]*) ;;
    *)
        echo "Install them with: sudo apt-get install$missing" >&2
        exit 1
        ;;
    esac
fi
$as_root apt-get -qq update
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $missing
