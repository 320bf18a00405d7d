"""The `status` command."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from symptomrank.phrases import counted, printable
from symptomrank_cli.flags import with_settings

if TYPE_CHECKING:
    from symptomrank.ledger.status import Status
    from symptomrank.settings import Settings


@with_settings()
def status(
    settings: "Settings", as_json: Annotated[bool, typer.Option("--json", help="As JSON.")] = False
) -> None:
    """What is indexed and learned."""
    from contextlib import closing

    from symptomrank.ledger.database import Database
    from symptomrank.ledger.status import read_status
    from symptomrank.questionnaires import questionnaire_name

    with closing(Database(settings.data)) as db:
        now = read_status(db, questionnaire_name(settings.questionnaire))
    if as_json:
        print(json.dumps(asdict(now), indent=2))
        return
    corpus = f"{now.sentences:,}, by {counted(now.writers, 'writer')}, from {counted(now.files, 'file')}"
    unfinished = (
        f"about {now.coverage:.0%} is in. If `index` has stopped, run it again on the same paths, "
        "or drop a file with `symptomrank remove PATH`."
    )
    lines = {
        "Data folder": settings.data,
        "Sentences": corpus if now.sentences else "none. Run `symptomrank index PATH`.",
        "Unfinished": not now.complete and [unfinished, *now.unfinished_files],
        "Gone": now.gone_files and [gone_files(now), *now.gone],
        "Encoder": now.encoder and f"{now.encoder['model']}, {now.encoder['precision']}",
        "Preprocessed": now.preprocessed and "yes, for config2",
        "Questionnaire": now.questionnaire,
        "Learned from": counted(now.judgments, "judgment")
        if now.judgments
        else "the questionnaire's examples",
        "Verdicts": now.verdicts and f"{now.verdicts:,}",
        "Forgotten": now.forgotten and counted(now.forgotten, "name"),
        "Not yet erased": now.unerased
        and f"{counted(now.unerased, 'writer')}. If `forget` has stopped, run it again.",
        "Last run": (run := now.last_run)
        and f"{datetime.fromtimestamp(run['finished']):%Y-%m-%d %H:%M:%S}, {run['seconds']:.1f} s, "
        f"{run['added']:,} added, {run['removed']:,} removed. {run['error'] or ''}".strip(),
        "Broken lines": now.broken_lines and [f"{now.broken_lines:,}, left out", *now.broken],
        "Failed": now.failed_files and [counted(now.failed_files, "file"), *now.errors.values()],
    }
    for name, value in lines.items():
        if value:
            rows = value if isinstance(value, list) else [str(value)]
            print(f"{name:<14} " + "\n  ".join(map(printable, rows)))


def gone_files(status: "Status") -> str:
    return (
        f"{counted(status.gone_files, 'file')}, whose sentences are still served. "
        "To drop them, run `symptomrank remove PATH` or `symptomrank remove --gone`."
    )
