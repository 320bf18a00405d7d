"""The `symptomrank` command, and the one place where errors become exit codes."""

import os
import signal
import sys
from typing import Annotated

import typer

from symptomrank.errors import SymptomRankError
from symptomrank_cli.console import say
from symptomrank_cli.cross_validation import cross_validate
from symptomrank_cli.estimate import estimate
from symptomrank_cli.evaluate import evaluate
from symptomrank_cli.fuse import fuse
from symptomrank_cli.indexing import forget, index, optimize, remove
from symptomrank_cli.learning import learn, unlearn
from symptomrank_cli.ranking import rank, search
from symptomrank_cli.serving import demo, serve
from symptomrank_cli.status import status

_INTERRUPTED = 130

# A traceback with local variables would put corpus text in a log.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    demo,
    index,
    learn,
    unlearn,
    rank,
    search,
    fuse,
    evaluate,
    cross_validate,
    estimate,
    serve,
    status,
    remove,
    forget,
    optimize,
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("symptomrank"))
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Rank the sentences in which writers tell of their own symptoms. It diagnoses nobody."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="symptomrank")
    except SymptomRankError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            os._exit(_INTERRUPTED)  # all is saved, so don't wait for batches that are still being embedded
        raise
