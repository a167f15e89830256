import shutil

import pytest

from silstm.evaluation import Comparison, compare, write_comparison, write_report
from silstm.formats.spans.markup import parse_labels
from silstm.types import Corpus, Example, Intent, Slot, Turn

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def _example(line, session=None):
    """`a#b markup`. The slot `city:to@1` has the role `to`, and is the second request's."""
    label, _, marked = line.partition(" ")
    text, marks = parse_labels(marked)[:2]
    spans = []
    for span in marks:
        name, _, request = span.name.partition("@")
        name, _, role = name.partition(":")
        spans.append(
            span._replace(name=name, role=role or None, request=int(request) if request else None)
        )
    return Example(text, tuple(filter(None, label.split("#"))), tuple(spans), session)


def _turn(line, confidence=0.9):
    example = _example(line)
    slots = {
        s: Slot(s.name, example.text[s.start : s.end], s.value, s.start, s.end, role=s.role)
        for s in example.spans
    }
    intents = [
        Intent(name, confidence, slots=tuple(slots[s] for s in slots if s.request == request))
        for request, name in enumerate(example.intents or [None])
    ]
    return Turn(example.text, tuple(intents), tuple(slots.values()), parse_confidence=confidence)


@pytest.fixture
def score():
    """Compare (gold, predicted[, confidence]) lines of one session, each `intent markup`."""

    def run(*rows, tagged=False, from_file=False, out_of_scope="OTHERS"):
        gold = Corpus([_example(row[0], "s1") for row in rows], tagged=tagged)
        predicted = [_example(row[1]) if from_file else _turn(*row[1:]) for row in rows]
        return compare(gold, predicted, out_of_scope=out_of_scope)

    return run


class _Scripted:
    """A model that gives each text the parse of its line."""

    def __init__(self, *lines, out_of_scope="OTHERS"):
        self.turns = {turn.text: turn for turn in map(_turn, lines)}
        self.out_of_scope = out_of_scope

    def parse_stream(self, pairs, *, errors):
        return (self.turns[text] for _, text in pairs)

    def parse_batch(self, texts, sessions, states, *, now):
        return [self.turns[text] for text in texts]


@pytest.fixture
def scripted():
    return _Scripted


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser, tmp_path):
    """Open an evaluation's or a comparison's page, which must load nothing and log no error."""
    page, events, opened = browser.new_page(), [], []
    for event in ("console", "pageerror"):
        page.on(event, lambda fault: events.append(fault))
    page.on("request", lambda request: events.append(request.url))

    def run(result, width=1280):
        (write_comparison if isinstance(result, Comparison) else write_report)(result, tmp_path)
        opened.extend(path.as_uri() for path in tmp_path.glob("*.html"))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(*opened)
        return page

    yield run
    page.close()
    assert events == opened
