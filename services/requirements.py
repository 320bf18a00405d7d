"""Prints what an image must install before our code: `python requirements.py torch,ray`."""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path


def of_extras(names: str, extras: dict[str, list[str]]) -> Iterator[str]:
    for name in re.findall(r"[\w-]+", names):
        if name not in extras:
            sys.exit(f"EXTRAS names {name}, which is none of: {', '.join(extras)}.")
        for requirement in extras[name]:
            others = re.fullmatch(r"symptomrank\[(.*)]", requirement)
            yield from of_extras(others[1], extras) if others else [requirement]


if __name__ == "__main__":
    file = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    project = file["project"]
    extra = of_extras(sys.argv[1], project["optional-dependencies"])
    print(*file["build-system"]["requires"], *project["dependencies"], *extra, sep="\n")
