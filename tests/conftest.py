import os
import random
from pathlib import Path

import pytest
from hypothesis import settings

import silstm
from silstm.lexicon import segment
from silstm.text.pinyin import tables

# A seed then trains the same model, however many cores the machine has.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SILSTM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora; a test that asks for it skips without SILSTM_DATA."""
    folder = os.environ.get("SILSTM_DATA")
    if not folder:
        pytest.skip("SILSTM_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def nlu(private_cache):
    """The built-in model, shared: a test that changes its thesauri loads its own."""
    return silstm.load()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def car_rules():
    """Rules for the built-in model, with intents and slots that it has and that it lacks."""
    return Path(__file__).parent / "runtime" / "car_rules.yaml"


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
