# The built-in model: `default`, stored without the thesauri and the values that it was trained on.
# It has no timers and answers no questions, so what is postponed or asked about does nothing.
extends: default
bundled_thesauri: true
training:
  epochs: 14
  batch_size: 64
  out_of_scope_bias: 0.7  # a car overhears far more talk than the corpus holds
  memorise: 0
  replay: [car.txt, driving.txt, idle.txt]
augment:
  misheard: 0.25
  balance: 60
  undersample: 0
  courtesy: 0.12
  postponed: 0.04
  asked_about: 0.03
  self_corrected: 0.05
