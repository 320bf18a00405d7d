"""What is indexed and learned, from the ledger alone."""

from dataclasses import dataclass
from typing import Any

from symptomrank.ledger.corpus import Corpus, is_preprocessed, unfinished_share
from symptomrank.ledger.database import Database, get_fact
from symptomrank.ledger.files import UNREAD
from symptomrank.ledger.migrations import FORMAT_VERSION
from symptomrank.ledger.training import summary

_GONE = "gone AND state != 'removed'"
_WRITERS = "FROM writers WHERE sentences > 0 AND name NOT IN (SELECT writer FROM forgotten)"


@dataclass(frozen=True, slots=True)
class Status:
    sentences: int
    writers: int
    files: int
    failed_files: int
    errors: dict[str, str]
    """Why each of the first failed files could not be taken whole."""
    broken_lines: int
    """Left out of files that count as read."""
    broken: list[str]
    """The first few of those files."""
    unfinished_files: list[str]
    """The first few that are not read to their end. Each must be indexed or removed."""
    gone_files: int
    """Those that the last `index` did not find. Their sentences stay until `remove` drops them."""
    gone: list[str]
    """The first few of them."""
    complete: bool
    coverage: float
    preprocessed: bool
    questionnaire: str
    judgments: int
    """In the training set."""
    verdicts: int
    forgotten: int
    unerased: int
    """Forgotten writers who are no longer served, but are still on the disk."""
    encoder: dict[str, Any] | None
    last_run: dict[str, Any] | None
    format: int = FORMAT_VERSION


def read_status(db: Database, questionnaire: str) -> Status:
    with db.read() as connection:

        def count(where: str, *parameters: str) -> int:
            return int(connection.execute(f"SELECT count(*) {where}", parameters).fetchone()[0])

        corpus = Corpus.read(connection)
        errors = connection.execute(
            "SELECT path, error FROM files WHERE error NOT NULL ORDER BY path LIMIT 20"
        )

        def first(where: str) -> list[str]:
            rows = connection.execute(f"SELECT path FROM files WHERE {where} ORDER BY path LIMIT 3")
            return [path.decode(errors="replace") for (path,) in rows]

        sentences = int(connection.execute(f"SELECT total(sentences) {_WRITERS}").fetchone()[0])
        return Status(
            sentences=sentences,
            writers=count(_WRITERS),
            files=count("FROM files WHERE state IN ('taken', 'due')"),
            failed_files=count("FROM files WHERE error NOT NULL"),
            errors={path.decode(errors="replace"): error for path, error in errors},
            broken_lines=int(connection.execute("SELECT total(broken) FROM files").fetchone()[0]),
            broken=first("broken"),
            unfinished_files=first(UNREAD),
            gone_files=count(f"FROM files WHERE {_GONE}"),
            gone=first(_GONE),
            complete=corpus.complete,
            coverage=_coverage(corpus, sentences),
            preprocessed=is_preprocessed(connection),
            questionnaire=questionnaire,
            judgments=summary(connection, questionnaire)["count"],
            verdicts=count("FROM judgments WHERE questionnaire = ? AND source = ''", questionnaire),
            forgotten=count("FROM forgotten"),
            unerased=count("FROM forgotten WHERE NOT erased"),
            encoder=get_fact(connection, "encoder"),
            last_run=get_fact(connection, "last_run"),
        )


def _coverage(published: Corpus, sentences: int) -> float:
    """The count goes on rising between two revisions, and the share must keep up with it."""
    if published.complete or not 0 < published.sentences < sentences:
        return published.coverage
    return unfinished_share(published.coverage * sentences, published.sentences)
