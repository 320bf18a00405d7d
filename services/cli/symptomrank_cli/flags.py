"""Settings as flags. A flag overrides its `SYMPTOMRANK_*` variable. Keys have none: `ps` would show them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

Command = Callable[..., None]

_FLAGS = {
    "data": ("FOLDER", "The data folder. [default: symptomrank-data]"),
    "questionnaire": ("NAME|FILE", "bdi-ii, adhd, phq-9, gad-7, or a file of your own. [default: bdi-ii]"),
    "qdrant_url": ("URL", "A Qdrant server, in place of the embedded engine."),
    "precision": ("fp32|bf16|int8|fp16", "Fixed when a folder is made. [default: the fastest here]"),
    "model": ("NAME", "Any sentence-transformers model, fixed when a folder is made. [default: MiniLM]"),
    "language": ("CODE", "The corpus's language, such as es, fixed when a folder is made. [default: en]"),
}


def with_settings(*more: str) -> Callable[[Command], Command]:
    """Gives a command the usual flags and those named, and passes it `settings` as its first argument."""
    names = ["data", "questionnaire", "qdrant_url", *more]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            from symptomrank.settings import Settings

            command(Settings.read(**{name: arguments.pop(name) for name in names}), **arguments)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *map(_flag, names)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _flag(name: str) -> inspect.Parameter:
    metavar, help = _FLAGS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=help)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )
