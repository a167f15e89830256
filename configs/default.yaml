# SI-LSTM, tuned: a convolutional CRF tagger feeds a CNN→LSTM classifier with the memory cell.
# Every key has its default here; docs/configs.md lists them. To change some, write a file with
# `extends: default` and the keys that differ.
network:
  backend: si-lstm
