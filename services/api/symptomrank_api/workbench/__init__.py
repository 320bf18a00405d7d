"""The page: explore, judge, learn, compare and count. Each view shows what a REST route beside it returns."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from symptomrank_api.workbench import (
    compare,
    count,
    explore,
    find,
    home,
    judge,
    learn,
    queue_pages,
    rendering,
)

PAGES = [view.pages for view in (home, explore, find, queue_pages, learn, compare, count)]


def install(app: FastAPI) -> None:
    for part in (explore, find, judge, learn, compare, count):
        app.include_router(part.rest)
    for pages in PAGES:
        app.include_router(pages)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(404, rendering.not_found)
