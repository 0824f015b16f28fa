data:
  sources:
    - {path: data/totaltext/train, weight: 2, omits_punctuation: true}
    - {path: data/icdar2015/train, weight: 1.0}
  synth: {fonts: data/fonts/train, words: data/fonts/train/words.txt}
imagenet: timm/resnet18.a1_in1k
