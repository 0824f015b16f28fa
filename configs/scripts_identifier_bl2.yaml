# Table II, BL2: an LSTM's last state alone.
#
#   srsts train --config scripts_identifier_bl2 --workdir runs/scripts_identifier_bl2 --data mlt2019
base: scripts_identifier
identifier: {pooled: false, recurrent: last}
