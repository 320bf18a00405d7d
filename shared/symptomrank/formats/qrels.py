"""Judgments, in TREC's form and in eRisk's three."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from symptomrank.formats.source import Source, from_bytes, opened
from symptomrank.records import Qrel


def read_qrels(path: Path) -> list[Qrel]:
    with opened(path) as file:
        return _parse(Source(str(path), file.read))


def parse_qrels(data: bytes, name: str) -> list[Qrel]:
    return _parse(from_bytes(data, name))


def format_qrels(qrels: Iterable[Qrel], form: Literal["trec", "erisk"]) -> str:
    if form == "trec":
        return "".join(f"{q.symptom} 0 {q.id} {q.relevant:d}\n" for q in qrels)
    return "query,doc_id,relevant\n" + "".join(f"{q.symptom},{q.id},{q.relevant}\n" for q in qrels)


def _parse(source: Source) -> list[Qrel]:
    seen: dict[tuple[int, str], tuple[bool, int]] = {}
    for number, line in enumerate(source.lines(), 1):
        cells = re.findall(r"[^\s,;]+", line)
        if not cells or not (seen or cells[0].isdecimal()):
            continue
        if len(cells) not in (3, 4) or not cells[0].isdecimal():
            raise source.error(number, "expected a symptom, a sentence id and a label.")
        relevant = cells[-1].lower() in ("1", "true")
        label, first = seen.setdefault((int(cells[0]), cells[-2]), (relevant, number))
        if label != relevant:
            raise source.error(number, f"{cells[-2]} has the opposite label on line {first}.")
    return [Qrel(*key, label) for key, (label, _) in seen.items()]
