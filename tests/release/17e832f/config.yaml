# Every key that this release documents.
out_of_scope: auto
slot_types:
  room_number: digits
bundled_thesauri: false
features:
  tokens: auto
  jieba: false
  word2vec: true
  spelling: true
  thesauri: true
  seen_values: true
  memory: true
network:
  backend: si-lstm
  encoder: convolutional
  pretrained: ''
  embedding: 64
  width: 96
  dilations:
  - 1
  - 2
  - 3
  crf: constrained
  rectify: mask
  dropout: 0.1
  token_dropout: 0.1
  int8: true
classifier:
  reads: encoder
  filters: 48
  hidden: 32
  ngrams: 1.5
graph:
  interaction: gat
  alpha: 0.05
  layers: 2
  heads: 4
  decoder_layers: 0
  intent_head: counted
training:
  epochs: 0
  batch_size: 64
  learning_rate: 0.002
  pretrained_learning_rate: 5.0e-05
  weight_decay: 0.01
  decay: true
  slot_weight: 0.5
  r_drop: 1.0
  averaging: true
  held_out: 0.1
  rejoin: 0.4
  small_data: 2500
  warm_start: 10000
  rejection: 1.8
augment:
  swap_values: 0.25
  novel_values: 0.15
  homophones: 0.05
  stray_words: 0.3
  compose: 0.0
  answers: 0.05
  out_of_scope: 0.5
  balance: 60
  drop_entries: 0.1
  drop_thesauri: 0.1
  sample_thesauri: 0.2
  distil: 1.0
corrector:
  rule: gated
  m: 1.8
  p: 0.55
  skip:
  - message
