# What `--base` lays over the base's own config, beneath your settings: a gentle schedule, in which
# the base's answers are replayed beside your examples.
bundled_thesauri: false
training:
  confidence_bias: 0  # the base's confidence has it already
  epochs: 6
  learning_rate: 0.001
  pretrained_learning_rate: 0.0001  # for the layers that all the labels share
  r_drop: 0
  weight_decay: 0
  rejection: 0
  out_of_scope_bias: 0  # the base has its own already
  memorise: 1000000
augment:
  out_of_scope: 0  # the base's own answers say what is out of scope
  overheard: 0
  undersample: 0
  distil: 4
