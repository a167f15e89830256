import random

import pytest

from silstm.lexicon import segment
from silstm.text.pinyin import tables


@pytest.fixture(params=["automata", "tries"])
def any_size(request, monkeypatch):
    """Runs a test as it is, then with every list stored as a large one would be."""
    if request.param == "tries":
        monkeypatch.setattr(segment, "_LARGEST_SMALL", 0)


@pytest.fixture(scope="session")
def titles():
    rng, characters = random.Random(0), tables().common[:1500]
    drawn = ("".join(rng.choices(characters, k=rng.randint(3, 6))) for _ in range(600))
    return list(dict.fromkeys(drawn))
