# The Quadbox-style detector, from the shipped spotter's trunk, on the paper's four seen scripts.
#
#   srsts train --config scripts_detector --workdir runs/detector --data mlt2019
#
# With no --data it trains on synthetic text alone. It has never run on MLT 2019.
init: shipped
keep_fresh: [reader, sampler/moves, sampler/shift, sampler/corners]
model:
  sampler: {kind: quad}
  reader: {kind: none}
decoding:
  measure: mean
  size: [860, 960]
  scales: [1, 0.6, 0.3]
  closer_below: 0
  anchor_threshold: 0.35
  outline_threshold: 0.3
  rectangles: true
  spelling: 0
  score_threshold: 0.67
data:
  unseen: [Chinese, Hindi, Korean]
  synth: {scripts: [Arabic, Bangla, Japanese, Latin], straight: true}
labels: {stray: 0.5}
optimizer: {learning_rate: 6e-4}
