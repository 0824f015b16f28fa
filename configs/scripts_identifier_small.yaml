# Table II at a size for one CPU core: the paper's four seen scripts, on the small backbone.
# scripts/train_scripts.sh runs it with each variant's settings.
base: scripts_identifier_shipped
identifier: {seen: &seen [Arabic, Bangla, Japanese, Latin]}
data: {batch_size: 32, synth: {scripts: *seen}}
steps: 600
validate_every: 0
