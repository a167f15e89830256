# DGM as published: equations 1-18. The paper's ablations are one override each:
#   sentence-level intent   --set graph.interaction=sentence
#   more parameters         --set graph.interaction=sentence --set graph.decoder_layers=2
#   GCN                     --set graph.interaction=gcn
extends: paper
features:
  jieba: false
  word2vec: false
  thesauri: false
  memory: false
network:
  backend: dgm
  encoder: recurrent
  embedding: 64
  width: 128
  crf: none
  rectify: "off"
  dropout: 0.4
graph:
  alpha: 0.02
  decoder_layers: 1
  intent_head: threshold
training:
  epochs: 18
  batch_size: 32
  learning_rate: 0.003
  decay: true
  slot_weight: 0.6  # λ
corrector:
  rule: gated
