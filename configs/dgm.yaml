# The dynamic graph model, tuned: several intents in one turn, with the memory cell.
network:
  backend: dgm
  encoder: recurrent
  embedding: 64
  width: 192
  rectify: penalty
  dropout: 0.3
  int8: false
training:
  epochs: 14
  learning_rate: 0.003
  rejection: 0
augment:
  swap_values: 0.3
  compose: 0.6
  answers: 0.02
  out_of_scope: 0.03
  sample_thesauri: 0.05
