# One more stage for the shipped weights, sized for two CPU cores: about 0.3 s a picture.
#
#   srsts train --config compact_stage --workdir runs/next --set seed=12 --set data.batch_size=12
#
# It also expects EvArEST's photos in data/scripts/arabic, for their Latin words.
base: compact_benchmarks
init: shipped
freeze: [backbone/stem, backbone/down1]  # their gradients are the dearest
seed: 8
steps: 3000
average: 0.98
checkpoint_every: 200
optimizer: {learning_rate: 1.5e-3, warmup: 0.005}
data:
  sources:
    - {path: data/totaltext/train, weight: 2.5, omits_punctuation: true}
    - {path: data/icdar2015/train, weight: 1}
    - {path: data/scripts/arabic, weight: 0.3, script: Latin}
  size: [384, 640]
  batch_size: 6
  synthetic: 0.35
  workers: 1
  synth: {heights: [12, 44]}
  layout: {kind: mosaic, heights: [13, 72]}
labels: {read: 20, anchors: 32, longest: 16, long: 2}
