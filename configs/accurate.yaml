# `default` on a Hugging Face encoder, whose states go straight to the heads. `pretrained` is any
# model name or folder. For DGM on it, add --set network.backend=dgm.
extends: default
network:
  pretrained: google-bert/bert-base-chinese
  encoder: convolutional
  width: 128
  dropout: 0.1
  dilations: [1, 2]
training:
  epochs: 4
  learning_rate: 0.002
  pretrained_learning_rate: 0.00006
  averaging: false
  rejoin: 0.5
  small_data: 2000
augment:
  novel_values: 0
