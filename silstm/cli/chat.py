"""`silstm chat`."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from silstm.cli import dialog_options, options
from silstm.cli.display import log, parse_line
from silstm.errors import LimitError


def _typed_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        from silstm.formats.source import STDIN, open_source, read_lines

        with open_source(STDIN) as stream:
            yield from read_lines(stream, STDIN)[1]
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` history, and erases wide characters whole)
    log.info("Type a turn. An empty line or /reset starts a new session; /quit or Ctrl-D leaves.")
    with suppress(EOFError):
        while True:
            yield input("> ")


def chat(
    model: options.Model = None,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    now: dialog_options.Now = None,
    defaults: dialog_options.Defaults = None,
    context_seconds: options.ContextSeconds = None,
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
) -> None:
    """Type turns and see their parses."""
    nlu = options.load(model, thesauri, rules, wake_word, corrector, device, context_seconds)
    session = nlu.session(defaults=dialog_options.defaults(defaults))
    for text in map(str.strip, _typed_lines()):
        if text in ("/quit", "/exit"):
            break
        if text in ("", "/reset"):
            session.reset()
            log.info("New session.")
            continue
        try:
            print(parse_line(session.parse(text, now=now)), flush=True)
        except LimitError as error:
            log.warning("%s", error)
