# Table 1: pre-training in which the sampler learns from the reading loss alone.
#
#   srsts train --config table1_unsupervised_pretrain --workdir runs/table1_unsupervised_pretrain
base: paper_pretrain
loss: {sampling: 0}
