# A tiny model on synthetic text, to check an installation. It needs no download.
#
#   srsts train --config smoke --workdir runs/smoke
model:
  points: 16
  backbone: {stem: 4, widths: [8, 8, 16, 16], blocks: [1, 1, 1, 1]}
  neck: {width: 16}
  anchors: {width: 8}
  sampler: {stations: 4, width: 16, rounds: 1}
  boundary: {stations: 4, width: 16}
  reader: {rows: 8, widths: [8, 16, 16], width: 32, blocks: 1}
decoding: {size: [128, 256]}
data: {size: [128, 192], batch_size: 8, workers: 2}
labels: {anchors: 8, read: 4}
optimizer: {learning_rate: 5e-3}
steps: 40
log_every: 5
checkpoint_every: 10
