# Table II, V: the pooled vector and the one over the strokes, added.
#
#   srsts train --config scripts_identifier_v --workdir runs/scripts_identifier_v --data mlt2019
base: scripts_identifier
identifier: {fusion: sum}
