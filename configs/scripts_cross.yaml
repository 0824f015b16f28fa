# Each detector of `srsts scripts cross`: small enough for a CPU, and from nothing, so that it has
# met no script but its own. For MLT 2019 on a GPU, widen it or start from ImageNet.
model:
  points: 2
  backbone: {stem: 8, widths: [24, 32, 48, 48], blocks: [1, 1, 1, 1]}
  neck: {width: 32}
  anchors: {width: 16}
  sampler: {kind: quad, stations: 6, width: 32, rounds: 1}
  boundary: {stations: 6, width: 32}
  reader: {kind: none}
decoding: {rectangles: true, size: [256, 960], scales: [1], score_threshold: 0.4}
data:
  layout: {kind: crop, scale: [0.7, 1.1], degrees: 5, blur: 0}
  size: [256, 320]
  batch_size: 4
  validation: 0.2
  feeder: processes
labels: {anchors: 12, read: 1}
optimizer: {learning_rate: 8e-3, warmup: 0.05}
steps: 800
log_every: 100
validate_every: 0
