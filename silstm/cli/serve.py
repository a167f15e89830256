"""`silstm serve`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from silstm.cli import options
from silstm.errors import UsageError, needs_extra
from silstm.serving.settings import ChatSettings, Settings, WyomingSettings


def serve(
    model: options.Model = None,
    thesauri: options.Thesauri = None,
    corrector: options.Corrector = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    context_seconds: options.ContextSeconds = None,
    device: options.ParseDevice = "cpu",
    host: Annotated[
        str, Option(metavar="H", help="For HTTP, any but loopback needs a token.")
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
    llm: Annotated[
        str | None,
        Option(metavar="URL", help="The API that gets the other chats. Its key is LLM_API_KEY."),
    ] = None,
    llm_model: Annotated[
        str | None, Option(metavar="NAME", help="Its model.  [default: the one that is asked for]")
    ] = None,
    llm_log: Annotated[
        Path | None, Option(metavar="FILE", help="Append its answers here, to train on.")
    ] = None,
    llm_timeout: Annotated[
        float,
        Option(
            metavar="SECONDS", min=0.1, max=3600, help="For its answer, or a stream's next piece."
        ),
    ] = ChatSettings.timeout,
    llm_requests: Annotated[
        int, Option(metavar="N", min=1, help="The most that wait for it at once, in each worker.")
    ] = ChatSettings.open_requests,
    threshold: Annotated[
        float | None,
        Option(
            metavar="P",
            min=0,
            max=1,
            help=f"How sure a call must be.  [default: {ChatSettings.threshold} in a chat, "
            f"{WyomingSettings.threshold} with --wyoming]",
        ),
    ] = None,
    fallback_threshold: Annotated[
        float, Option(metavar="P", min=0, max=1, help="Below it, Rasa's route gives nlu_fallback.")
    ] = Settings.fallback_threshold,
    wyoming: Annotated[
        int | None,
        Option(metavar="PORT", min=0, max=65535, help="Serve Home Assistant, in place of HTTP."),
    ] = None,
    home_assistant: Annotated[
        str | None, Option(metavar="URL", help="Where its names come from. Needs HASS_TOKEN.")
    ] = None,
) -> None:
    """Parse turns over HTTP and WebSocket, with a playground at /, or for Home Assistant."""
    loading = options.loading(model, thesauri, rules, wake_word, corrector, device, context_seconds)
    if wyoming is not None:
        if llm or workers > 1:
            raise UsageError("--llm and --workers are for HTTP; start a second server for those")
        _serve_wyoming(
            WyomingSettings(
                loading=loading,
                host=host,
                port=wyoming,
                threshold=WyomingSettings.threshold if threshold is None else threshold,
                home_assistant=home_assistant or "",
                token=os.environ.get("HASS_TOKEN", "").strip(),
            )
        )
        return
    if home_assistant:
        raise UsageError("--home-assistant needs --wyoming PORT")
    settings = Settings(
        loading=loading,
        chat=ChatSettings(
            llm=llm,
            model=llm_model,
            api_key=os.environ.get("LLM_API_KEY", "").strip(),
            log=llm_log,
            threshold=ChatSettings.threshold if threshold is None else threshold,
            timeout=llm_timeout,
            open_requests=llm_requests,
        ),
        fallback_threshold=fallback_threshold,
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


def _serve_wyoming(settings: WyomingSettings) -> None:
    with needs_extra("home-assistant"):
        from silstm.serving.home_assistant import server

    server.serve(settings)
