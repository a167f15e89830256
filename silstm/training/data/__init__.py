"""From labelled files to batches of tensors."""
