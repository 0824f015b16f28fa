# The network of the shipped weights, from ImageNet's. With no --data, on synthetic text alone.
#
#   srsts train --config compact --workdir runs/compact --data PATH
#
# Every other setting is the default one, in srsts_jax/config/.
imagenet: timm/resnet18.a1_in1k
