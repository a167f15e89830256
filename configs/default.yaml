# SI-LSTM on the small pretrained encoder: a CRF tagger feeds a CNN→LSTM classifier with the memory
# cell. docs/configs.md lists the keys. To change some, write a file with the keys that differ.
network:
  encoder: pretrained
  boundaries: true
  refusal: true
  garbling: true
  head: 256
  dropout: 0.15
classifier:
  filters: 128
  hidden: 64
  fits: 0.3
  tfidf: true
  pooling: true
  shared_names: true
training:
  batch_size: 32
  learning_rate: 0.003
  pretrained_learning_rate: 0.001
  r_drop: 0
  small_data: 1300
  rejection: 0
  memorise: 5000
augment:
  swap_values: 0.25
  novel_values: 0.15
  homophones: 0.05
  misheard: 0.05
  unknown_words: 0.05
  synonyms: 0.1
  reorder: 0.03
  shorten: 0.05
  courtesy: 0.08
  compose: 0.12
  opposites: 0.03
  complaints: 0.05
  near_misses: 0.1
  answers: 0.04
  follow_ups: 0.06
  out_of_scope: 0.4
  overheard: 0.15
  negated: 0.04
  reported: 0.04
  self_corrected: 0.04
  distil: 1
  balance: 20
  undersample: 3
  drop_entries: 0.1
  drop_thesauri: 0.1
  sample_thesauri: 0.2
