# The shipped script detector, sized for one CPU core. scripts/train_scripts.sh says what it expects.
base: scripts_detector
freeze: [backbone/stem, backbone/down*, backbone/stages/stage1*]
data:
  sources:
    - {path: data/scripts/arabic, weight: 3}
    - {path: data/scripts/bangla, weight: 1.5}
    - {path: data/totaltext/train, weight: 2}
    - {path: data/icdar2015/train, weight: 0.5}
  synth:
    scripts: [Arabic, Bangla, Bangla, Bangla, Bangla, Gujarati, Gurmukhi, Gurmukhi, Gurmukhi,
      Japanese, Japanese, Kannada, Latin, Latin, Tamil, Thai]
    fonts: data/fonts/train
    words: data/fonts/train/words.txt
    script_fonts: data/script_fonts/train
    heights: [11, 44]
  layout: {heights: [14, 80]}
  size: [320, 512]
  batch_size: 3
  validation: 0.15
  feeder: processes
  workers: 1
  cache: data/decoded
labels: {anchors: 40, read: 22}
steps: 2400
validate_every: 0
log_every: 100
