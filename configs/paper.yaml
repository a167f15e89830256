# SI-LSTM as published, as closely as the paper's text allows.
features:
  jieba: true       # the classifier reads 50-d word2vec vectors of jieba's words
  spelling: false
  seen_values: false
network:
  embedding: 50
  dilations: [1, 1] # the tagger sees two tokens each way, like a classic CRF's templates
  crf: learned
  rectify: filter
  width: 128
  dropout: 0.2
  token_dropout: 0
  int8: false
classifier:
  reads: vectors
  filters: 128
  hidden: 128
  ngrams: 0
training:
  epochs: 50
  learning_rate: 0.001
  weight_decay: 0
  decay: false
  r_drop: 0
  averaging: false
  rejoin: 0         # 9:1, and the best epoch on the held-out tenth is kept
  small_data: 0
  warm_start: 0
  rejection: 0
corrector:
  rule: paper
  m: 1.8
  p: 0.55
