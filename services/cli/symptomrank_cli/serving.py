"""The commands that serve the API and the page."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symptomrank_cli.console import progress
from symptomrank_cli.flags import with_settings
from symptomrank_cli.indexing import print_report

if TYPE_CHECKING:
    from symptomrank.settings import Settings

SAMPLE = Path(__file__).with_name("sample")

Host = Annotated[str, typer.Option(help="Any address but loopback needs SYMPTOMRANK_API_KEY.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]


@with_settings()
def serve(settings: "Settings", host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve the API and the page."""
    from symptomrank.workspace import Workspace
    from symptomrank_api import server

    with Workspace(settings) as workspace:
        server.serve(workspace, host, port)


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Index the model-written sample into a data folder of its own, and serve it."""
    from platformdirs import user_data_path

    from symptomrank.settings import Settings
    from symptomrank.workspace import Workspace
    from symptomrank_api import server
    from symptomrank_indexer import index

    # The sample must never reach a store or a folder that holds a real corpus.
    own = {
        "data": user_data_path("symptomrank") / "demo",
        "qdrant_url": None,
        "model": None,
        "precision": None,
        "access": "public",
    }
    with Workspace(Settings.read().model_copy(update=own)) as workspace:
        with progress() as show:
            report = index(workspace, SAMPLE, preprocess=True, progress=show)
        print_report(report, workspace.status())
        server.serve(workspace, host, port)
