#!/usr/bin/env bash
# The shipped script weights, and the small-scale runs of docs/scripts.md. Rerun it to resume.
#
# It expects, under data/ in the current folder: totaltext, icdar2015, scripts/arabic and
# scripts/bangla; writing_systems.zip; and fonts and script_fonts, from the two font collectors.
# Run install_gensim.sh first.
set -euo pipefail
here=$(dirname "$0")

srsts train --config scripts_detector_shipped --workdir runs/detector
srsts train --config scripts_identifier_shipped --workdir runs/identifier
srsts train --config scripts_identifier_shipped_2 --workdir runs/identifier_2
python "$here/ship_script_weights.py" runs/{detector,identifier_2}/weights.safetensors

variant() {
  srsts train --config scripts_identifier_small --workdir "runs/table2/$1" --set "identifier=$2"
}
variant bl1 "{recurrent: none}"
variant bl2 "{pooled: false, recurrent: last}"
variant v "{fusion: sum}"
variant seb_gap "{}"

[ -d data/synthetic ] || python "$here/make_script_sets.py"
srsts scripts cross --data data/synthetic/cross --workdir runs/cross
