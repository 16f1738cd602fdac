#!/bin/bash
# Installs Renode from conda-forge into the folder given, unless it is there already.
set -eu
folder=$1

if [ -e "$folder/bin/renode" ]; then
    exit 0
elif ! command -v micromamba >/dev/null; then
    echo "Renode is not set up, since micromamba is missing: its tests will be skipped" >&2
    exit 0
fi
micromamba create -y -q -p "$folder" -c conda-forge renode-cli
