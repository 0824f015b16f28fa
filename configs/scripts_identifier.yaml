# The script identifier on the paper's four seen scripts: Table II's last row, "SEB + GAP".
#
#   srsts train --config scripts_identifier --workdir runs/identifier --data mlt2019 \
#     --set corpus=writing_systems.zip
#
# With no --data it trains on synthetic words alone. It has never run on MLT 2019.
identifier: {kind: identifier, backbone: {kind: vgg}}
imagenet: timm/vgg16.tv_in1k
corpus: data/writing_systems.zip
data:
  unseen: [Chinese, Hindi, Korean]
  synth: {scripts: [Arabic, Bangla, Japanese, Latin], straight: true, heights: [12, 28]}
  synthetic: 0.6
  batch_size: 64
optimizer: {learning_rate: 2e-4}
