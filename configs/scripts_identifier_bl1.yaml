# Table II, BL1: the pooled vector alone.
#
#   srsts train --config scripts_identifier_bl1 --workdir runs/scripts_identifier_bl1 --data mlt2019
base: scripts_identifier
identifier: {recurrent: none}
