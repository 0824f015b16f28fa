# SRSTS-F: `paper_totaltext`, tested at short side 512. For weights that are trained already:
#
#   srsts evaluate --data data/totaltext/test --weights runs/totaltext --set "size=[512, 512]"
base: paper_totaltext
decoding: {size: [512, 512]}
