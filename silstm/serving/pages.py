"""The pages for browsers: the playground and OpenAPI's. Neither needs another host."""

from pathlib import Path
from weakref import WeakKeyDictionary

from fastapi import FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from silstm.load_options import LoadOptions
from silstm.serving.examples import Conversation, examples_for
from silstm.serving.reload import Model, Models

_PLAYGROUND = Path(__file__).with_name("playground")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"


def add_examples(app: FastAPI, loading: LoadOptions, models: Models) -> None:
    found: WeakKeyDictionary[Model, list[Conversation]] = WeakKeyDictionary()

    @app.get("/v1/examples")
    def examples() -> list[Conversation]:
        """Conversations to try, from the model's card or else from its rules."""
        model = models.current
        if model not in found:
            found[model] = examples_for(loading.model, loading.rule_files)
        return found[model]


def add_pages(app: FastAPI) -> None:
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(directory=_PLAYGROUND))
    page = (_PLAYGROUND / "index.html").read_bytes()

    @app.get("/", include_in_schema=False)
    async def playground() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        # Relative addresses also work under a proxy's prefix.
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="silstm API",
            swagger_js_url="static/swagger/swagger-ui-bundle.js",
            swagger_css_url="static/swagger/swagger-ui.css",
            swagger_favicon_url="data:,",
            swagger_ui_parameters={"validatorUrl": None},
        )
