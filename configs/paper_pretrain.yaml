# The paper's pre-training: four passes over SynthText and ABCNet's Bezier synthetic set.
#
#   srsts train --config paper_pretrain --workdir runs/paper
#
# It expects these sets in the current folder. It has never run on them.
base: paper
data:
  synthetic: 0
  validation: 0.001
  sources:  # in proportion to their sizes
    - {path: data/synthtext/gt.mat, weight: 800}
    - {path: data/bezier/syntext1/train.json, weight: 95}
    - {path: data/bezier/syntext2/train.json, weight: 55}
