# Carries the shipped weights on, on one GPU fed by 16 cores. It needs no TensorFlow.
#
#   srsts train --config compact_gpu --workdir runs/gpu --set minutes=25
#
# On an H100 a step of this size compiles for 90 s, then takes 0.06 s, bound by the feeder.
base: compact_stage
freeze: []
model: {points: 64}
data: {size: [512, 768], batch_size: 20, workers: 15, synthetic: 0.4}
labels: {read: 40, anchors: 64, longest: 24}
average: null
optimizer: {learning_rate: 2e-3, weight_decay: 0.06, warmup: 0.015}
precision: bfloat16
seed: 7
steps: 1000000
minutes: 60
log_every: 250
checkpoint_every: 2000
