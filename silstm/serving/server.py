"""Running the application under uvicorn, in one process or several."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from silstm.errors import SilstmError
from silstm.serving.app import create_app
from silstm.serving.listening import listen
from silstm.serving.metrics import SHARED_FOLDER
from silstm.serving.settings import MAX_BODY_BYTES, Settings

Factory = Callable[[Settings], ASGIApp]

_GRACE = 20  # seconds for the requests in flight at shutdown

log = logging.getLogger("silstm")


def serve(settings: Settings, factory: Factory = create_app) -> None:
    """Serve until SIGINT or SIGTERM. A bad setting or model is refused before any worker starts."""
    app = factory(settings)
    with listen(settings.host, settings.port) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        log.info("Serving on http://%s:%d", host, listener.getsockname()[1])
        if settings.workers == 1:
            _tune()
            server = uvicorn.Server(_config(app, settings))
            # uvicorn raises the signal again once it has finished, but that is a clean end.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, server.handle_exit)
            server.run([listener])
            return
        del app
        gc.collect()
        with TemporaryDirectory(prefix="silstm-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            Multiprocess(_config(partial(_worker, factory, settings), settings), [listener]).run()


def _config(app: ASGIApp | Callable[[], ASGIApp], settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=settings.workers > 1,
        workers=settings.workers,
        lifespan="on",
        # At the level INFO uvicorn logs addresses, which hold session ids and tokens.
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        timeout_keep_alive=75,  # longer than a load balancer's, which then closes first
        timeout_graceful_shutdown=_GRACE,
        timeout_worker_healthcheck=30,
    )


def _worker(factory: Factory, settings: Settings) -> ASGIApp:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    threading.Thread(target=_stop_after_parent, daemon=True).start()
    try:
        app = factory(settings)
    except SilstmError as error:
        # The files went bad after the start. With this status uvicorn tries again, and leaves
        # the other workers serving.
        log.error("A worker cannot start: %s", error)
        time.sleep(2)
        sys.exit(1)
    _tune()
    return app


def _stop_after_parent() -> None:
    """A killed parent cannot stop its workers, which would keep the port and go on serving."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _tune() -> None:
    # The event loop gives up the interpreter several times a turn, and by default would wait
    # 5 ms each time for a thread with a batch to hand it back.
    sys.setswitchinterval(0.0002)
    # A full collection would walk the imported modules and the model, and stall turns meanwhile.
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)
