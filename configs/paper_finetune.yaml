# The paper's fine-tuning: a lower rate, and no sampling loss (lambda 4 is 0).
#
#   srsts train --config paper_finetune --workdir runs/tuned --data PATH [--init FILE]
base: paper
init: runs/paper/weights.safetensors
loss: {sampling: 0}
optimizer: {learning_rate: 1e-3}
steps: 500000
