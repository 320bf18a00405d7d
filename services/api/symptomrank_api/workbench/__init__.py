"""The page: explore, judge, learn and compare. Each view shows what a REST route beside it returns."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from symptomrank_api.workbench import compare, explore, judge, learn


def install(app: FastAPI) -> None:
    for part in (explore, judge, learn, compare):
        app.include_router(part.rest)
        app.include_router(part.pages)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
