# Table 2, the attention row.
#
#   srsts train --config table2_attention --workdir runs/table2_attention
base: paper_totaltext
model: {reader: {kind: attention}}
init: runs/table2_attention_pretrain/weights.safetensors
