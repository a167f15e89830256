"""A stored model: its folder, its graphs and their inputs. Training and parsing share it."""
