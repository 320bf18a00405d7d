"""What `index` says about how it read the files."""

import sys
from typing import TYPE_CHECKING

from symptomrank.filters import fields_of
from symptomrank.phrases import counted, printable
from symptomrank_cli.console import say

if TYPE_CHECKING:
    from symptomrank.formats.reading import Notes
    from symptomrank.records import Sentence

_SAMPLE_CHARACTERS = 200


def print_notes(notes: "Notes") -> None:
    for reading, sighting in notes.layouts.items():
        say(f"Columns of {sighting.first_file}, and of any file like it:")
        say("  " + ", ".join(f"{role}: {column}" for role, column in reading.roles))
        for label, names in (("kept", reading.kept), ("unused", sighting.unused)):
            if names:
                say(f"  {label}: {', '.join(names)}")
        for advice in reading.advice:
            say(f"  {advice}")
    left_out = [_counted(count, cause) for cause, count in notes.left_out.most_common() if count]
    if left_out := left_out + [counted(notes.broken_lines, "broken line")] * bool(notes.broken_lines):
        say(f"Left out: {'; '.join(left_out)}.")
    if notes.unnamed_rows:
        say(
            f"No writer is named in {counted(notes.unnamed_rows, 'row')}, so the file's name stands in. "
            "`forget` can't reach those rows by a person's name."
        )
    if notes.ambiguous_dates:
        say(
            f"In {counted(notes.ambiguous_dates, 'date')}, the day and the month can't be told apart, so those "
            "rows have no date. Add --date-order dmy or --date-order mdy."
        )
    if notes.unread_dates:
        say(
            f"{counted(notes.unread_dates, 'date')} could not be read, so those rows have no date. "
            "Write dates as 2024-01-31, or name another column with --column date=NAME."
        )
    if notes.too_long:
        say(
            f"The encoder reads only the start of {counted(notes.too_long, 'ready-cut sentence')}, for being too long."
        )


def print_samples(samples: list["Sentence"]) -> None:
    """On stdout, since they are corpus text."""
    for sentence in samples:
        facts = {"id": sentence.id, "writer": sentence.writer, "date": sentence.date} | fields_of(sentence)
        about = ", ".join(f"{name}: {value}" for name, value in facts.items() if value)
        sys.stdout.buffer.write(
            f"{printable(about)}\n  {printable(sentence.text[:_SAMPLE_CHARACTERS])}\n".encode()
        )
    sys.stdout.flush()


def _counted(count: int, cause: str) -> str:
    noun, that, clause = cause.partition(" that ")
    return counted(count, noun) + that + clause
