#!/usr/bin/env bash
# The stages behind the shipped weights, sized for two CPU cores. Each starts from the one before.
# See configs/compact_stage.yaml and its base for the data that they expect. Rerun it to resume.
set -euo pipefail

stage() {
  local number=$1 steps=$2 settings=()
  shift 2
  for setting in data.workers=1 "$@"; do settings+=(--set "$setting"); done
  if [ "$number" -gt 1 ]; then settings+=(--init "runs/stage$((number - 1))/weights.safetensors"); fi
  srsts train --config compact_benchmarks --workdir "runs/stage$number" --steps "$steps" "${settings[@]}"
}

sources() {
  echo "data.sources=[{path: data/totaltext/train, weight: $1, omits_punctuation: true}, {path: data/icdar2015/train}]"
}

early=("$(sources 1.5)" loss.sampling=5 loss.outline=5 loss.direction=2)
tiles=("data.size=[256, 448]" optimizer.warmup=0.003)
last=("${tiles[@]}" data.batch_size=5 labels.read=12 "data.synth.heights=[14, 40]")

stage 1 1300 "${early[@]}" model.points=64 data.batch_size=1 data.synthetic=0.7 \
  optimizer.learning_rate=1e-3
stage 2 1435 "${early[@]}" "${tiles[@]}" model.points=64 data.batch_size=2 data.synthetic=0.5 \
  labels.read=20 labels.anchors=28 "data.synth.heights=[14, 36]" optimizer.power=0 \
  optimizer.learning_rate=1.3e-3
stage 3 876 "${early[@]}" "${last[@]}" data.synthetic=0.4 labels.anchors=20 \
  "data.layout.heights=[14, 52]" optimizer.power=0 optimizer.learning_rate=1.4e-3 seed=2
stage 4 4078 "$(sources 3)" "${last[@]}" data.synthetic=0.2 labels.anchors=24 \
  "data.layout.heights=[14, 48]" optimizer.learning_rate=1.2e-3 seed=3

later() {
  local number=$1 steps=$2
  shift 2
  srsts train --config compact_stage --workdir "runs/stage$number" --steps "$steps" \
    --init "runs/stage$((number - 1))/weights.safetensors" --set "seed=$number" "$@"
}

short=(--set labels.long=0 --set labels.longest=18)
later 5 219 "${short[@]}" --set data.synthetic=0.27 --set optimizer.power=0 \
  --set optimizer.learning_rate=1.3e-3
later 6 2602 "${short[@]}" --set data.synthetic=0.27
later 7 3081 "${short[@]}"
later 8 2091
later 9 1144 --set seed=11 --set data.batch_size=12 --set data.synthetic=0.3 \
  --set optimizer.learning_rate=1e-3

python "$(dirname "$0")/fit_spelling.py" data/totaltext/train data/icdar2015/train
python "$(dirname "$0")/ship_weights.py" runs/stage9/weights.safetensors
