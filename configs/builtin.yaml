# The built-in model: `default`, stored without the thesauri and the values that it was trained on.
extends: default
bundled_thesauri: true
features:
  seen_values: false
training:
  epochs: 16
