# Table 1, unsupervised sampling: no sampling loss in either stage.
#
#   srsts train --config table1_unsupervised --workdir runs/table1_unsupervised
base: paper_totaltext
init: runs/table1_unsupervised_pretrain/weights.safetensors
