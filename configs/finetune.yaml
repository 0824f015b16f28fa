# The shipped weights, trained further on your photos. The batches suit a laptop.
#
#   srsts train --config finetune --data PATH --workdir runs/mine
#
# It adds the characters of your texts to the alphabet, holds out a share of the photos, and prints
# their score before and after. docs/own_data.md has a measured run.
init: shipped
extend_alphabet: true
freeze: [backbone/stem]  # its gradient is slow to compute
data:
  size: [384, 576]
  batch_size: 2
  synthetic: 0.25
labels: {anchors: 32, read: 20}
optimizer: {learning_rate: 4e-4, characters_boost: 15}  # new characters have far to go
steps: 1000
checkpoint_every: 100
validate_every: 250
