# Carries the shipped weights on, on one GPU fed by 16 cores. It needs no TensorFlow.
# It has run only on a CPU, at a smaller size.
#
#   srsts train --config compact_gpu --workdir runs/gpu --set minutes=25
#
# It also expects IndicPhotoOCR's photos in data/scripts/bangla, for their Latin words.
base: compact_stage
freeze: []
data:
  sources:
    - {path: data/totaltext/train, weight: 2.2, omits_punctuation: true}
    - {path: data/icdar2015/train, weight: 1}
    - {path: data/scripts/arabic, weight: 0.3, script: Latin}
    - {path: data/scripts/bangla, weight: 0.07, script: Latin}
  size: [448, 896]
  batch_size: 24
  workers: 15
  replay: 600  # 18 GB
  synthetic: 0.55
labels: {read: 40, anchors: 64, longest: 16, long: 5}
average: 0.999
optimizer: {learning_rate: 2e-3, weight_decay: 0.08, warmup: 0.015}
precision: bfloat16
seed: 12
steps: 1000000
minutes: 60
log_every: 250
checkpoint_every: 2000
