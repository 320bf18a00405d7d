"""How well and how fast writings are split, and how fast a filter goes through a dump of Reddit's shape.

python -m benchmarks.reading split
python -m benchmarks.reading dump FOLDER --rows 2000000   # the dumps are made there, and kept
"""

import argparse
import json
import random
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import sentencex
import zstandard

from benchmarks.corpora import PRACTICE, comments
from benchmarks.processes import COMMAND, measure
from symptomrank.formats.reading import Notes, Options, Origin
from symptomrank.formats.writings import sentences_of

WANTED = "insomnia"
PLAIN_LOOP = f"""
import io, json, sys, zstandard
with open(sys.argv[1], "rb") as file:
    stream = zstandard.ZstdDecompressor(max_window_size=2**31).stream_reader(file)
    print(sum(json.loads(line)["subreddit"] == "{WANTED}" for line in io.TextIOWrapper(stream, "utf-8")))
"""
# The keys that a comment of 2020 has beside those that we read.
UNSET = (
    "associated_award author_flair_background_color author_flair_css_class author_flair_template_id "
    "author_flair_text author_flair_text_color collapsed_because_crowd_control collapsed_reason distinguished "
    "removal_reason"
)
FLAGS = (
    "author_patreon_flair author_premium can_gild can_mod_post collapsed edited is_submitter locked no_follow "
    "quarantined send_replies stickied"
)


def single_sentences(practice: Path, split: str) -> list[str]:
    """Comments that end in a full stop, with no stop, question mark or exclamation mark before a space."""
    texts = [text for text in comments(practice, split) if text.endswith(".")]
    texts = [text for text in texts if not re.search(r"[.!?]\S*\s", text)]
    random.Random(0).shuffle(texts)
    return texts


def ours(text: str) -> list[str]:
    return [each.text for each in sentences_of(Origin("", "", {}, Options(), Notes()), "w", text)]


def split_row(name: str, split: Callable[[str], Iterable[str]], texts: Sequence[str]) -> str:
    def ends(pieces: Iterable[str]) -> list[int]:
        """Counted in letters and digits, which no splitter changes."""
        return list(accumulate(sum(map(str.isalnum, piece)) for piece in pieces))

    posts = [texts[start : start + 5] for start in range(0, len(texts), 5)]
    started = time.process_time()
    found = [list(split(" ".join(post))) for post in posts]
    rate = len(texts) / (time.process_time() - started)
    joins, wrong = [], 0
    for post, pieces in zip(posts, found, strict=True):
        cuts = set(ends(pieces))
        joins += [(text, end in cuts) for text, end in zip(post[:-1], ends(post), strict=False)]
        wrong += len(cuts - set(ends(post)))
    after_me = [is_cut for text, is_cut in joins if text.lower().endswith(" me.")]
    share = sum(is_cut for _, is_cut in joins) / len(joins)
    return f"| {name} | {len(joins):,} | {share:.1%} | {sum(after_me)} of {len(after_me)} | {wrong} | {rate:,.0f} |"


def report_splitting(practice: Path, split: str) -> None:
    texts = single_sentences(practice, split)
    print('| Splitter | Joins | Cut | After "me." | Other cuts | Sentences a second |\n' + "|---" * 6 + "|")
    for case, each in (("", texts), (", lower case", [text.lower() for text in texts])):
        print(split_row(f"sentencex alone{case}", lambda text: sentencex.segment("en", text), each))
        print(split_row(f"symptomrank{case}", ours, each))


def dump_lines(texts: Sequence[str], rows: int) -> Iterator[str]:
    rng = random.Random(0)
    fixed = dict.fromkeys(UNSET.split()) | dict.fromkeys(FLAGS.split(), False)
    fixed |= {"all_awardings": [], "author_flair_richtext": [], "awarders": [], "gildings": {}, "gilded": 0}
    start = json.dumps(fixed, separators=(",", ":"))[:-1]
    for row in range(rows):
        group = WANTED if rng.random() < 0.01 else f"sub{int(rng.paretovariate(0.4)) % 50_000}"
        id, link, writer = f"f{row:06x}", f"e{rng.getrandbits(20):05x}", rng.getrandbits(20)
        own = {
            "author": f"user{writer}",
            "author_fullname": f"t2_{writer:x}",
            "body": " ".join(rng.choices(texts, k=rng.randint(1, 3))),
            "created_utc": 1577836800 + row,
            "id": id,
            "link_id": f"t3_{link}",
            "parent_id": f"t3_{link}",
            "permalink": f"/r/{group}/comments/{link}/a_title_of_a_post/{id}/",
            "retrieved_on": 1585000000 + row,
            "score": rng.randint(-2, 40),
            "subreddit": group,
            "subreddit_name_prefixed": f"r/{group}",
            "subreddit_type": "public",
        }
        yield f"{start},{json.dumps(own, separators=(',', ':'))[1:]}\n"


def report_dump(folder: Path, practice: Path, rows: int, embed: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    print("| Rows | Command | Seconds | Times the plain loop's speed | Peak MB |\n" + "|---" * 5 + "|")
    for size in (rows // 4, rows):
        if not (dump := folder / f"RC_{size}.zst").exists():
            with zstandard.open(dump, "w", encoding="utf-8") as file:
                file.writelines(dump_lines(comments(practice, "test"), size))
        with TemporaryDirectory() as data:
            index = [*COMMAND, "index", dump, "--where", f"subreddit={WANTED}", "--data", data]
            commands = {
                "plain loop": [sys.executable, "-c", PLAIN_LOOP, dump],
                "index --dry-run": [*index, "--dry-run"],
            }
            costs = {
                name: measure(each, {})
                for name, each in (commands | {"index": index} if embed else commands).items()
            }
        for name, cost in costs.items():
            ratio = costs["plain loop"].seconds / cost.seconds
            print(
                f"| {size:,} | {name} | {cost.seconds:.1f} | {ratio:.2f} | {cost.peak_bytes / 1e6:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["split", "dump"])
    parser.add_argument("folder", type=Path, nargs="?", default=Path("dumps"))
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--embed", action="store_true", help="also time `index` itself, with its embedding")
    parser.add_argument("--practice", type=Path, default=PRACTICE)
    parser.add_argument("--split", choices=["train", "test"], default="test")
    args = parser.parse_args()
    if args.what == "split":
        report_splitting(args.practice, args.split)
    else:
        report_dump(args.folder, args.practice, args.rows, args.embed)


if __name__ == "__main__":
    main()
