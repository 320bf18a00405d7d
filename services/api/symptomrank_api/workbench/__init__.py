"""The page: explore, judge, learn and compare, rendered on the server, with a REST route for each action."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.templating import Jinja2Templates


def install(app: FastAPI) -> None:
    templates = Jinja2Templates(Path(__file__).with_name("templates"))

    @app.get("/", include_in_schema=False)
    def home(request: Request) -> Response:
        symptoms = request.app.state.workspace.questionnaire.symptoms
        return templates.TemplateResponse(request, "home.html", {"symptoms": symptoms})
