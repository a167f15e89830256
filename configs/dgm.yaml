# The dynamic graph model, tuned: several intents in one turn, with the memory cell.
extends: tiny
features:
  letters: 192
  seen_values: true
network:
  backend: dgm
  encoder: recurrent
  embedding: 128
  width: 192
  rectify: penalty
  dropout: 0.2
  boundaries: true
  int8: false
training:
  batch_size: 32
  learning_rate: 0.003
  rejection: 0
augment:
  swap_values: 0.35
  compose: 0.2
  answers: 0.02
  out_of_scope: 0.03
  sample_thesauri: 0.05
