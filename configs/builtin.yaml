# The built-in model: `default`, stored without the thesauri that it was trained with.
extends: default
bundled_thesauri: true
