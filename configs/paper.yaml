# The network that the authors released, with the paper's pre-training settings.
#
#   srsts train --config paper --workdir runs/paper --data PATH
#
# With no --data it trains on synthetic text alone. It is meant for GPUs and TPUs, and has not
# been trained to convergence here.
model:
  alphabet: "0123456789abcdefghijklmnopqrstuvwxyz"
  points: 25
  backbone: {kind: resnet}
  neck: {kind: bifpn}
  anchors: {height_splits: [40], subdivision: 1}
  sampler: {kind: dense}
  boundary: {kind: mask}
  reader: {kind: pixel}
decoding:
  measure: short
  size: [640, 640]
  scales: [1]
  anchor_threshold: 0.85
  peaks_only: false
  overlap_threshold: 0.3
  outline_threshold: 0.85
  text_threshold: 0.75
  score_threshold: 0
data:
  layout: {kind: crop}
  size: [640, 640]
  batch_size: 16
  synthetic: 0.25
  feeder: processes  # tf.data's threads share Python's lock, so it cannot use a large host
  synth: {heights: [16, 80]}
labels: {anchors: 64, read: 64, positive: 0.2, ignored: 0.5, unreadable: 0.5, stray: 0, min_height: 0}
loss: {anchor: 5, box: 5, mask: 5, sampling: 1, ctc: 1, anchor_loss: dice, guided_reading: false}
optimizer:
  {name: sgd, learning_rate: 2e-3, momentum: 0.9, weight_decay: 1e-4, warmup: 0, power: 0.9, clip: null}
imagenet: timm/resnet50.a1_in1k
steps: 237500  # four passes over the paper's 950,000 synthetic images
checkpoint_every: 2000
validate_every: 10000
