# `default`, which also reads a Hugging Face encoder. `pretrained` is any model name or folder.
# For DGM on it, add --set network.backend=dgm.
network:
  pretrained: google-bert/bert-base-chinese
  width: 192
  dilations: [1, 2]
training:
  epochs: 3
  batch_size: 40
  pretrained_learning_rate: 0.00007
  r_drop: 0
  averaging: false
  rejoin: 0.3
  small_data: 1500
augment:
  swap_values: 0.15
  answers: 0.03
