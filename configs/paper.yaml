# SI-LSTM as published, as closely as the paper's text allows. It gives no CRF features, sizes or
# schedule, so those are ours. The thesauri and the training values are the CRF's gazetteers.
features:
  jieba: true       # the classifier reads 50-d word2vec vectors of jieba's words
  spelling: false
  seen_values: true
network:
  embedding: 50
  dilations: [1, 1] # the tagger sees two tokens each way, like a classic CRF's templates
  crf: learned
  width: 128
  dropout: 0.2
  int8: false
classifier:
  reads: vectors
  filters: 128
  hidden: 128
  ngrams: 0
training:
  epochs: 24
  batch_size: 128
  learning_rate: 0.003
  weight_decay: 0
  r_drop: 0
  rejoin: 0         # 9:1, and the best epoch on the held-out tenth is kept
  small_data: 0
  warm_start: 0
  rejection: 0
augment:
  balance: 120      # or an intent with a handful of turns is never predicted
  drop_entries: 0.1 # or the tagger would trust the thesauri alone
corrector:
  rule: paper
  m: 1.8
  p: 0.55
