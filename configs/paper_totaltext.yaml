# The paper's fine-tuning for Total-Text, with the ratios 1:1:1:1:2:1:2, tested at short side 640.
# It is also Table 1's weakly supervised sampling, and Table 2's CTC row.
#
#   srsts train --config paper_totaltext --workdir runs/totaltext
#
# ArT holds copies of Total-Text's test photos: take them out first. It has never run at full size.
base: paper_finetune
data:
  synthetic: 0
  sources:
    - {path: data/synthtext/gt.mat}
    - {path: data/bezier/syntext1/train.json, weight: 0.63}
    - {path: data/bezier/syntext2/train.json, weight: 0.37}
    - {path: data/cocotext/cocotext.v2.json}
    - {path: data/mlt2017/train, script: Latin}
    - {path: data/art/train_labels.json, weight: 2}
    - {path: data/icdar2015/train}
    - {path: data/totaltext/train, weight: 2}
