# DGM as published: equations 1-18. The paper's ablations are one override each:
#   sentence-level intent   --set graph.interaction=sentence
#   more parameters         --set graph.interaction=sentence --set graph.decoder_layers=2
#   GCN                     --set graph.interaction=gcn
extends: paper
features:
  jieba: false
  word2vec: false
  thesauri: false
  seen_values: false
  memory: false
network:
  backend: dgm
  encoder: recurrent
  embedding: 256
  embedding_scale: 1
  width: 256
  head: 384
  crf: none
  rectify: "off"
  dropout: 0.4
  token_dropout: 0
graph:
  alpha: 0.1
  residual: true    # as in AGIF, on which the paper builds
  decoder_layers: 1
  intent_head: threshold
training:
  epochs: 36
  batch_size: 64
  weight_decay: 0.3
  slot_weight: 0.6  # λ
augment:
  balance: 0
corrector:
  rule: gated
