# Table 1, fully supervised sampling: the sampling loss stays on in fine-tuning.
#
#   srsts train --config table1_full --workdir runs/table1_full
base: paper_totaltext
loss: {sampling: 1}
