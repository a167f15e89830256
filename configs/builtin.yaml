# The built-in model: `default`, stored without the thesauri and the values that it was trained on.
extends: default
bundled_thesauri: true
classifier:
  ngrams: 1.1
  fits: 0  # that head knows no history, on which many of these turns depend
training:
  epochs: 14
  batch_size: 64
  out_of_scope_bias: 0.7  # a car overhears far more talk than the corpus holds
  memorise: 0
  replay: [car.txt, driving.txt, idle.txt]
augment:
  compose: 0.3  # its bare names join other requests with nothing between them
  misheard: 0.25
  unknown_words: 0
  out_of_scope: 0.5
  overheard: 0  # the data has talk of its own
  balance: 60
  undersample: 0
  courtesy: 0.12
  self_corrected: 0.05
