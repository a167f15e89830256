# The same pipeline on a Hugging Face encoder. `pretrained` is any model name or folder.
# For DGM on it, add --set network.backend=dgm.
features:
  word2vec: false
  seen_values: false
network:
  encoder: pretrained
  pretrained: google-bert/bert-base-chinese
  width: 192
  dilations: [1, 2]
  token_dropout: 0
training:
  epochs: 3
  batch_size: 48
  pretrained_learning_rate: 0.00006
  r_drop: 0
  averaging: false
  rejoin: 0.3
augment:
  swap_values: 0.15
