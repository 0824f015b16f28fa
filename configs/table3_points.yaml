# Table 3, Base + B: the other half too, with a point and a text for each word.
#
#   srsts train --config table3_points --workdir runs/table3_points
base: paper_totaltext
data:
  sources:
    - {path: data/synthtext/gt.mat}
    - {path: data/bezier/syntext1/train.json, weight: 0.63}
    - {path: data/bezier/syntext2/train.json, weight: 0.37}
    - {path: data/cocotext/cocotext.v2.json}
    - {path: data/mlt2017/train, script: Latin}
    - {path: data/art/train_labels.json, weight: 2}
    - {path: data/icdar2015/train}
    - {path: data/totaltext/train, part: [0, 0.5]}
    - {path: data/totaltext/train, part: [0.5, 1], points_only: true}
