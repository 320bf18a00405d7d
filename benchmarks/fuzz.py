"""Fuzzes the parsers, for crashes, broken promises and time that grows faster than the input.

python -m benchmarks.fuzz                     # ten minutes for each, one after another
python -m benchmarks.fuzz trec csv --seconds 30
"""

import argparse
import bz2
import gzip
import io
import json
import lzma
import random
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pyarrow
import pyarrow.parquet
import zstandard

from symptomrank.errors import InputError
from symptomrank.filters import Filter
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.qrels import format_qrels, parse_qrels, read_qrels
from symptomrank.formats.reading import Notes, Options
from symptomrank.formats.runs import read_run
from symptomrank.formats.source import CHUNK_BYTES

CASES = Path(__file__).parents[1] / "tests" / "cases"
SMALL, LARGE = 20_000, 160_000
SLOWDOWN = 3 * LARGE / SMALL
"""Linear time grows by 8 between the two sizes, and quadratic time by 64."""
NOTICEABLE_SECONDS = 0.02

PIECES = [
    *(
        character.encode()
        for character in " \t\n\r\0\x0b\x85\u2028\ufeff,;|\"'“”()[]{}<>&#.?!…。:=_-%\\09é😞"
    ),
    *b"<DOC> </DOC> <DOCNO> </DOCNO> <TEXT> </TEXT> <PRE> </PRE> <PRE/> <ID> </ID> <WRITING> </WRITING>".split(),
    *b"<INDIVIDUAL> <![CDATA[ ]]> <!-- <!DOCTYPE &amp; &#0; &#xD800; &#9999999; \\ud800 null NaN 1e999".split(),
    *b"text writer docno query doc_id score Q0 True Dr. :( \xff\xfe \xfe\xff \xe9 \xed\xa0\x80".split(),
    *b"&gt; ]( ![ http:// NA [removed] &#x200B; .. me. date 1/2/2020 1600000000 subreddit".split(),
    *(b". ", b". A", b'"": ', "“a. ".encode()),
]
TABLE = b'Export\n\nwriter,id,title,text\nw 1,p_1,,"I can\'t sleep, ""ever"".\nI tried."\nw2,2,Flat,No joy &gt; 0.\n'
READY = b"docno;pre;text;post\na_0_0;;I wake early.;I lie there.\n"
PROSE = b"I stopped painting last spring, and since then nothing that I\npick up is fun. Dr. Lee asked why :(\n\nok\n"
ROWS = [
    {"id": id, "author": "w", "subreddit": group, "created_utc": 1600000000, "score": 1, "body": body}
    for id, group, body in [
        ("a", "sleep", "&gt; Rest.\nI [can't](http://a)."),
        ("b", "tea", "Hm."),
        ("c", "sleep", "No."),
    ]
]
SHEET = "xl/worksheets/sheet1.xml"


class Target(NamedTuple):
    file_name: str
    seeds: list[bytes]
    read: Callable[[Path], None]
    pack: Callable[[bytes], bytes] = bytes
    """Applied after the damage, which a checksum would else keep from the parser."""


@dataclass
class Outcome:
    inputs: int = 0
    accepted: int = 0
    timed: int = 0
    faults: list[tuple[str, bytes]] = field(default_factory=list)


def check_sentences(path: Path) -> None:
    options = Options(("score",), fits=lambda text: len(text) < 500)
    for sentence in read_sentences(path, None, None, options, Notes()):
        json.dumps(sentence, ensure_ascii=False).encode()
        assert sentence.id.split() == [sentence.id]
        assert sentence.writer
        assert sentence.text == " ".join(sentence.text.split())


def check_filter(path: Path) -> None:
    """It takes just the rows that it admits, though it reads the others in another way."""
    only = Filter.of({"group": "sleep"}, since=2020)
    taken = list(read_sentences(path, None, None, Options(filters=(only,)), Notes()))
    assert all(map(only.admits, taken))
    assert [each.text for each in taken] == [each.text for each in read_sentences(path) if only.admits(each)]


def check_qrels(path: Path) -> None:
    qrels = read_qrels(path)
    try:
        assert parse_qrels(format_qrels(qrels, "erisk").encode(), "written") == qrels
    except InputError as error:
        raise AssertionError("what was written can't be read") from error


def check_run(path: Path) -> None:
    assert all(read_run(path).scores.values())


def targets() -> dict[str, Target]:
    def cases(pattern: str) -> list[bytes]:
        return [file.read_bytes() for file in sorted(CASES.glob(pattern))]

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr(zipfile.ZipInfo("é/a.csv"), TABLE, zipfile.ZIP_DEFLATED)
        packed.writestr(zipfile.ZipInfo("b.txt.gz"), gzip.compress(PROSE, mtime=0))
    lines = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
    parquet, book, workbook = io.BytesIO(), openpyxl.Workbook(), io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), parquet, compression="none")
    for row in [list(ROWS[0]), *(list(row.values()) for row in ROWS)]:
        book.active.append(row)
    book.save(workbook)
    with zipfile.ZipFile(workbook) as packed:
        parts = {name: packed.read(name) for name in packed.namelist()}

    def with_sheet(sheet: bytes) -> bytes:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
            for name, content in (parts | {SHEET: sheet}).items():
                packed.writestr(name, content)
        return file.getvalue()

    # Lines are sifted only after a first chunk of them.
    lead = json.dumps(ROWS[1] | {"body": "a" * 100}).encode() + b"\n" + b" " * CHUNK_BYTES + b"\n"
    return {
        "json": Target("a.json", [json.dumps(ROWS, indent=n).encode() for n in (None, 1)], check_sentences),
        "dump": Target("RC.zst", [lines], check_filter, lambda data: zstandard.compress(lead + data)),
        "zst": Target("a.zst", [zstandard.compress(lines)], check_sentences),
        "bz2": Target("a.bz2", [bz2.compress(lines) + bytes(200)], check_sentences),
        "xz": Target("a.xz", [lzma.compress(lines) + b"x" * 200], check_sentences),
        "parquet": Target("a.parquet", [parquet.getvalue()], check_sentences),
        "xlsx": Target("a.xlsx", [with_sheet(parts[SHEET])], check_sentences),
        "sheet": Target("a.xlsx", [parts[SHEET]], check_sentences, with_sheet),
        "trec": Target("a.trec", cases("*.trec"), check_sentences),
        "jsonl": Target("a.jsonl", cases("**/*.jsonl"), check_sentences),
        "csv": Target(
            "a.csv", [TABLE, TABLE.replace(b",", b"\t"), READY, *cases("dumps/*.?sv")], check_sentences
        ),
        "xml": Target("a.xml", cases("*.xml"), check_sentences),
        "text": Target("a.txt", [PROSE], check_sentences),
        "qrels": Target("a.qrels", cases("qrels-*"), check_qrels),
        "run": Target("a.run", [*cases("*.run"), b"symptom,id,score\n1,a_0_0,0.5\n"], check_run),
        "archive": Target("a.zip", [archive.getvalue()], check_sentences),
    }


def mutated(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        start = rng.randint(0, len(data))
        end = start + rng.choice((0, 0, 1, 1, 4, 40))
        new = rng.choice((piece(data, rng), piece(data, rng), b"", rng.randbytes(end - start)))
        data = data[:start] + new + data[end:]
    return data[: rng.randint(0, len(data))] if rng.random() < 0.03 else data


def piece(data: bytes, rng: random.Random) -> bytes:
    start = rng.randint(0, len(data))
    return rng.choice(PIECES) if rng.random() < 0.7 else data[start : start + rng.choice((2, 8, 40, 200))]


def accepts(target: Target, file: Path, data: bytes) -> bool:
    file.write_bytes(target.pack(data))
    with suppress(InputError):
        target.read(file)
        return True
    return False


def too_slow(target: Target, file: Path, data: bytes, rng: random.Random) -> bytes | None:
    """Repeats a stretch inside the input, and returns the larger input if its time is out of proportion."""
    at = rng.randint(0, len(data))
    unit = b"".join(piece(data, rng) for _ in range(rng.randint(1, 3))) or b" "
    small, large = (data[:at] + unit * (size // len(unit)) + data[at:] for size in (SMALL, LARGE))

    def seconds(grown: bytes) -> tuple[float, bool]:
        start = time.process_time()
        accepted = accepts(target, file, grown)
        return time.process_time() - start, accepted

    # Noise only ever adds time, so a finding has to show every time.
    for _ in range(4):
        (short, small_accepted), (long, large_accepted) = seconds(small), seconds(large)
        if small_accepted != large_accepted or long < max(NOTICEABLE_SECONDS, SLOWDOWN * short):
            return None
    return large


def fuzz(
    target: Target, folder: Path, seed: int, go_on: Callable[[Outcome], bool], timing: bool = True
) -> Outcome:
    rng, outcome, file = random.Random(seed), Outcome(), folder / target.file_name
    pool = list(target.seeds)
    while go_on(outcome) and len(outcome.faults) < 5:
        data = mutated(rng.choice(pool if rng.random() < 0.7 else target.seeds), rng)
        outcome.inputs += 1
        try:
            if accepts(target, file, data):
                outcome.accepted += 1
                pool = [*pool[-200:], data] if 20 < len(data) < 5000 else pool
            if timing and outcome.inputs % 50 == 0:
                outcome.timed += 1
                if slow := too_slow(target, file, data, rng):
                    outcome.faults.append(("The time grows faster than the input.", slow))
        except Exception:
            outcome.faults.append((traceback.format_exc(), file.read_bytes()))
    return outcome


def main() -> None:
    known = targets()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(known))
    parser.add_argument("--seconds", type=float, default=600, help="wall-clock time for each parser")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.parsers) - known.keys():
        parser.error(f"no parser is named {min(unknown)}")

    failed = False
    print("| Parser | Inputs | Accepted | Timed | Seconds | CPU seconds | Faults |\n" + "|---" * 7 + "|")
    for name in arguments.parsers or known:
        started, cpu = time.monotonic(), time.process_time()
        deadline = started + arguments.seconds
        with tempfile.TemporaryDirectory() as folder:
            outcome = fuzz(
                known[name], Path(folder), arguments.seed, lambda _, end=deadline: time.monotonic() < end
            )
        print(
            f"| {name} | {outcome.inputs:,} | {outcome.accepted:,} | {outcome.timed:,} "
            f"| {time.monotonic() - started:.0f} | {time.process_time() - cpu:.0f} | {len(outcome.faults)} |",
            flush=True,
        )
        for cause, data in outcome.faults:
            with tempfile.NamedTemporaryFile(suffix=f"-{known[name].file_name}", delete=False) as kept:
                kept.write(data)
            print(f"{kept.name}: {cause}", file=sys.stderr)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
