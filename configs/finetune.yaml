# The shipped weights, trained further on your photos. The batches suit a laptop.
#
#   srsts train --config finetune --data PATH --workdir runs/mine
init: shipped
extend_alphabet: true
data:
  size: [384, 576]
  batch_size: 2
  synthetic: 0.25
labels: {anchors: 32, read: 20}
optimizer: {learning_rate: 1e-4}
steps: 1000
checkpoint_every: 100
validate_every: 250
