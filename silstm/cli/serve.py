"""`silstm serve`."""

from typing import Annotated

from typer import Option

from silstm.cli import options
from silstm.errors import needs_extra
from silstm.serving.settings import Settings


def serve(
    model: options.Model = None,
    thesauri: options.Thesauri = None,
    corrector: options.Corrector = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    context_seconds: options.ContextSeconds = None,
    device: options.ParseDevice = "cpu",
    host: Annotated[
        str, Option(metavar="H", help="Any address but loopback needs a token.")
    ] = Settings.host,
    port: Annotated[
        int, Option(metavar="P", min=0, max=65535, help="0 takes any free port.")
    ] = Settings.port,
    workers: Annotated[
        int, Option(metavar="N", min=1, max=256, help="Processes. Several need --redis.")
    ] = Settings.workers,
    redis: Annotated[
        str | None, Option(metavar="URL", envvar="SILSTM_REDIS", help="Keep sessions in Redis.")
    ] = None,
    token: Annotated[
        str | None, Option(metavar="TEXT", envvar="SILSTM_TOKEN", help="What clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A name under which a proxy offers the server. Repeatable."),
    ] = None,
    session_ttl: Annotated[
        int, Option(metavar="SECONDS", min=1, max=10**9, help="Forget a session idle for so long.")
    ] = Settings.session_ttl,
    session_memory: Annotated[
        int, Option(metavar="MB", min=8, help="The most that sessions and their indexes take.")
    ] = Settings.session_memory,
) -> None:
    """Parse turns over HTTP and WebSocket, with a playground at /."""
    settings = Settings(
        loading=options.loading(
            model, thesauri, rules, wake_word, corrector, device, context_seconds
        ),
        host=host,
        port=port,
        workers=workers,
        redis=redis,
        token=token and token.strip(),
        allowed_hosts=tuple(allow_host or ()),
        session_ttl=session_ttl,
        session_memory=session_memory,
    )
    with needs_extra("serve"):
        from silstm.serving import server

    server.serve(settings)
