# The network of the shipped weights, from ImageNet's. With no --data, on synthetic text alone.
#
#   srsts train --config compact --workdir runs/compact --data PATH
#
# Every other setting is the default one, in srsts_jax/config/. Decoding was tuned on held-out photos.
imagenet: timm/resnet18.a1_in1k
decoding:
  measure: fitted
  size: [896, 896]
  scales: [1, 0.3, 0.12]
  closer_below: 15
  anchor_threshold: 0.45
  length_lead: 3
  wholeness: 0.4
  outline_threshold: 0.25
  spelling: 0.8
  score_threshold: 0.45
