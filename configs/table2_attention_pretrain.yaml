# Table 2: pre-training with the attention decoder in place of CTC.
#
#   srsts train --config table2_attention_pretrain --workdir runs/table2_attention_pretrain
base: paper_pretrain
model: {reader: {kind: attention}}
