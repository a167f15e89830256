# The narrow SI-LSTM, learned from your data alone: for those who count microseconds.
training:
  memorise: 5000
augment:
  swap_values: 0.25
  novel_values: 0.15
  homophones: 0.05
  stray_words: 0.3
  synonyms: 0.1
  shorten: 0.03
  courtesy: 0.05
  opposites: 0.03
  complaints: 0.05
  near_misses: 0.1
  answers: 0.05
  follow_ups: 0.06
  out_of_scope: 0.5
  self_corrected: 0.02
  distil: 1
  balance: 60
  drop_entries: 0.1
  drop_thesauri: 0.1
  sample_thesauri: 0.2
