# The shipped script identifier, sized for one CPU core. scripts/train_scripts.sh says what it
# expects. Made-up words in 19 more scripts keep its features from fitting the first four alone.
base: scripts_identifier
identifier:
  backbone: {kind: small}
  seen: &seen [Arabic, Bangla, Japanese, Latin, Armenian, Ethiopic, Georgian, Gujarati, Gurmukhi,
    Hebrew, Hiragana, Kannada, Katakana, Khmer, Lao, Malayalam, Myanmar, Oriya, Tamil, Telugu, Thai,
    Tibetan, Yi]
imagenet: null
data:
  sources:
    - {path: data/scripts/arabic}
    - {path: data/scripts/bangla}
    - {path: data/totaltext/train, script: Latin}
  synth:
    scripts: *seen
    fonts: data/fonts/train
    words: data/fonts/train/words.txt
    script_fonts: data/script_fonts/train
  validation: 0.15
  validation_limit: 60
  feeder: processes
  workers: 1
  cache: data/decoded
optimizer: {learning_rate: 4e-3}
steps: 4000
validate_every: 1000
log_every: 100
