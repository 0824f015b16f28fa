# The paper's fine-tuning for ICDAR 2015, with the ratios 1:0:1:1:0:1:0, tested at long side 1920.
#
#   srsts train --config paper_icdar2015 --workdir runs/icdar2015
#
# It has never run at full size.
base: paper_finetune
decoding:
  measure: long
  size: [1920, 1920]
  anchor_threshold: 0.8
  text_threshold: 0.81
  min_characters: 3
  rectangles: true
data:
  synthetic: 0
  sources:
    - {path: data/synthtext/gt.mat}
    - {path: data/cocotext/cocotext.v2.json}
    - {path: data/mlt2017/train, script: Latin}
    - {path: data/icdar2015/train}
