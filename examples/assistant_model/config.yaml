# Changes to `default`. docs/configs.md lists the keys.
training:
  epochs: 11
  held_out: 0.05
  rejoin: 0.2
  out_of_scope_bias: 2.2  # a microphone overhears more talk than the data holds
  confidence_bias: 1.1  # real turns are easier than these, most of which name an unlisted thing
  memorise: 0
  keep_templates: false  # `打开{target}` would match any listed word
augment:
  compose: 0.2
  follow_ups: 0.12
  out_of_scope: 0.5
  overheard: 0.4
  swap_values: 0.3
  novel_values: 0.25
  drop_entries: 0.2  # real turns name many things that no list has
