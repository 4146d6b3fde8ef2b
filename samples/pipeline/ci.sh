#!/usr/bin/env bash
# A CI job: restores the cache, cooks what changed, gates the results and saves the cache.
#
#   ci.sh ART OUTPUT CACHE.tar
#
# CACHE.tar is the file that the CI service keeps between jobs. Where runners share a drive, leave out both tar
# commands and give --cache a folder there. OUTPUT/report.html is worth keeping as an artefact, above all on failure.
set -euo pipefail

if [[ $# -ne 3 ]]; then
  echo "usage: $0 ART OUTPUT CACHE.tar" >&2
  exit 2
fi
art=$1 output=$2 archive=$3
cache=$(mktemp -d)
trap 'rm -rf "$cache"' EXIT

# vgcook checks whatever it takes from the cache, so a damaged archive only costs time.
if [[ -f $archive ]]; then
  tar -xf "$archive" -C "$cache" || echo "$archive is damaged; cooking without some of it" >&2
fi

mkdir -p "$output"
status=0
"${VGCOOK:-vgcook}" "$art" -o "$output" --prune \
  --cache "$cache" --cache-size 5GB \
  --verify --warnings-as-errors \
  --report "$output/report.html" --json >"$output/cook.json" || status=$?

# Saved after a failure too, so that the job that follows a fix cooks only the fix.
tar -cf "$archive.new" -C "$cache" .
mv "$archive.new" "$archive"
exit "$status"
