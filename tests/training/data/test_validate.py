import pytest

import silstm
from silstm.types import Corpus, Example


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (Example("开灯", None, path="a.txt", line=3), "a.txt, line 3: the turn has no label"),
        (Example("开" * 513, ("on",), path="a.txt", line=4), "line 4: the turn is over the limit"),
        (Example("开灯关门", ("on", "off"), path="a.txt", line=5), "line 5: .* --config dgm"),
        (Example("！", ("on",)), "no turn with an intent"),
    ],
)
def test_data_that_cannot_be_learned_stops_the_run(train, example, message):
    with pytest.raises(silstm.DataError, match=message):
        train(Corpus([example]), config="tiny")


def test_data_with_nothing_in_scope_stops_the_run(train):
    with pytest.raises(silstm.DataError, match="no turn with an intent"):
        train(Corpus([Example("今天真热", ("OTHERS",)), Example("他还没来", ("OTHERS",))]))
