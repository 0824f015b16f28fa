# `compact` on the data behind the shipped weights. scripts/train_compact.sh runs it in stages.
#
# It expects data/totaltext and data/icdar2015 in the current folder, and data/fonts as
# scripts/collect_fonts.py writes it.
base: compact
data:
  sources:
    - {path: data/totaltext/train, weight: 2, omits_punctuation: true}
    - {path: data/icdar2015/train, weight: 1}
  synth: {fonts: data/fonts/train, words: data/fonts/train/words.txt}
  feeder: processes
  cache: data/decoded
validate_every: 0
