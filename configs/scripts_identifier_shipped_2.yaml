# The shipped script identifier's second stage. It learns characters too, mostly of Indic scripts.
base: scripts_identifier_shipped
init: runs/identifier/weights.safetensors
keep_fresh: [characters]
identifier: {characters: 1021}
data:
  synth:
    scripts: [Bangla, Bangla, Bangla, Bangla, Bangla, Bangla, Gujarati, Gujarati, Gujarati, Gujarati,
      Gujarati, Gurmukhi, Gurmukhi, Gurmukhi, Gurmukhi, Gurmukhi, Gurmukhi, Gurmukhi, Gurmukhi,
      Japanese, Japanese, Japanese, Oriya, Oriya, Tibetan, Tibetan]
  synthetic: 0.75
optimizer: {learning_rate: 4e-3}
seed: 1
steps: 3600
validate_every: 0
