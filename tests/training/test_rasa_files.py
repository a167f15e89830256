import pytest

import silstm
from silstm.formats import read_corpus


@pytest.mark.parametrize("name", ["ch05_nlu.yml", "demo-rasa_zh.json", "faq_nlu.yml"])
def test_a_users_rasa_file_trains_as_it_is_and_parses_to_its_labels(tmp_path, corpora, name):
    examples = read_corpus([corpora / "rasa" / name]).examples
    nlu = silstm.train(corpora / "rasa" / name, tmp_path / "model")
    labels = {}
    for example in examples:  # a text with two labels may take either
        meaning = example.intents[0], [(span.name, span.value) for span in example.spans]
        labels.setdefault(example.text, []).append(meaning)
    parsed = {text: nlu.parse(text) for text in labels}
    meanings = {t: (p.intent, [(s.name, s.value) for s in p.slots]) for t, p in parsed.items()}
    assert {text: found for text, found in meanings.items() if found not in labels[text]} == {}
