"""Templates into HTML, with a page in place of JSON for every expected error."""

import re
import shlex
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup
from starlette.concurrency import run_in_threadpool

from symptomrank.ledger.files import first_paths
from symptomrank.phrases import counted, printable
from symptomrank.settings import Settings
from symptomrank.workspace import Workspace
from symptomrank_api import problems

T = TypeVar("T")

_ON_A_FOLDER = re.compile(r"symptomrank (?!demo|evaluate|fuse)(?!.*--data)")


class Problem(NamedTuple):
    """Why a form's choices gave nothing. The view shows it beside the form, which keeps them."""

    code: int
    message: str


async def attempt(work: Awaitable[T]) -> tuple[T | None, Problem | None]:
    try:
        return await work, None
    except problems.EXPECTED as error:
        return None, Problem(*problems.explain(error))


def link(path: str, *shared: dict[str, Any], **values: Any) -> str:
    """An address on this server. A list repeats its name, and None leaves it out."""
    pairs = {name: value for each in (*shared, values) for name, value in each.items()}
    query = urlencode({name: value for name, value in pairs.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path


def spreadsheet(table: str) -> Response:
    """A CSV to download. Without the byte order mark, Excel would not read it as UTF-8."""
    return Response(
        table.encode("utf-8-sig"), media_type="text/csv", headers={"Content-Disposition": "attachment"}
    )


@pass_context
def with_code(context: Context, message: str) -> Markup:
    """The library's messages put commands between backticks. Each is made to act on this server's folder."""
    flags = _flags(context["settings"])
    return Markup().join(
        Markup("<code>{}</code>").format(part + flags * bool(_ON_A_FOLDER.match(part))) if place % 2 else part
        for place, part in enumerate(message.split("`"))
    )


def _flags(settings: Settings) -> str:
    flags = ["--data", printable(str(settings.data))]
    if settings.questionnaire != Settings.model_fields["questionnaire"].default:
        flags += ["--questionnaire", printable(settings.questionnaire)]
    return f" {shlex.join(flags)}"


_templates = Environment(
    loader=PackageLoader("symptomrank_api.workbench"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(link=link, zip=zip)
_templates.filters.update(counted=counted, with_code=with_code, printable=printable)


async def render(
    request: Request, template: str, problem: Problem | None = None, **values: Any
) -> HTMLResponse:
    workspace: Workspace = request.app.state.workspace
    code = problem.code if problem else 200

    def fill() -> str:
        # Most errors' pages read nothing, since the error may be that the folder can't be read.
        status = None if template == "error.html" and code != 409 else workspace.status()
        return _templates.get_template(template).render(
            values,
            problem=problem,
            status=status,
            settings=workspace.settings,
            is_sample=bool(status) and _is_sample(workspace),
            questionnaire=workspace.questionnaire,
            path=request.url.path,
            signed_in=request.state.signed_in,
        )

    return HTMLResponse(await run_in_threadpool(fill), code)


async def not_found(request: Request, error: Exception) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return await problems.answer(request, error)
    return await render(request, "error.html", Problem(404, "There is no page at this address."))


def _is_sample(workspace: Workspace) -> bool:
    """As `demo` and Compose serve it."""
    is_public = workspace.settings.access == "public"
    return is_public and [each.name for each in first_paths(workspace.parts.db, 2)] == ["sample.trec"]


class _Page(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            response, problem = await attempt(handle(request))
            return response or await render(request, "error.html", problem)

        return explained


def page_router() -> APIRouter:
    return APIRouter(route_class=_Page, include_in_schema=False)
