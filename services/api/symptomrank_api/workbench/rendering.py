"""Templates into HTML, with a page in place of JSON for every expected error."""

from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool

from symptomrank.phrases import counted
from symptomrank_api import problems


def link(path: str, *shared: dict[str, Any], **values: Any) -> str:
    """An address on this server. A list repeats its name, and None leaves it out."""
    pairs = {name: value for each in (*shared, values) for name, value in each.items()}
    query = urlencode({name: value for name, value in pairs.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path


def with_code(message: str) -> Markup:
    """The library's messages put commands between backticks."""
    parts = enumerate(message.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part for place, part in parts
    )


_templates = Environment(
    loader=PackageLoader("symptomrank_api.workbench"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(link=link, zip=zip)
_templates.filters.update(counted=counted, with_code=with_code)


async def render(request: Request, template: str, code: int = 200, **values: Any) -> HTMLResponse:
    workspace = request.app.state.workspace

    def fill() -> str:
        # An error's page reads nothing, since the error may be that the folder can't be read.
        status = None if template == "error.html" else workspace.status()
        return _templates.get_template(template).render(
            values,
            status=status,
            questionnaire=workspace.questionnaire,
            path=request.url.path,
            signed_in=request.state.signed_in,
        )

    return HTMLResponse(await run_in_threadpool(fill), code)


class _Page(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            try:
                return await handle(request)
            except problems.EXPECTED as error:
                code, message = problems.explain(error)
                return await render(request, "error.html", code, message=message, waiting=code == 409)

        return explained


def page_router() -> APIRouter:
    return APIRouter(route_class=_Page, include_in_schema=False)
