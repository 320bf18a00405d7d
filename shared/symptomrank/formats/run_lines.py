"""The lines of a TREC run, as we write them."""

from symptomrank.errors import InputError


def check_tag(tag: str | None) -> None:
    if tag is not None and (tag.split() != [tag] or not tag.isprintable()):
        raise InputError("A run's tag is one word, with no spaces or control characters.")


def as_tag(name: str) -> str:
    """A composed method's name has spaces, which would make further columns."""
    return "_".join(name.split()) or "run"


def run_line(symptom: int, id: str, rank: int, score: float, tag: str) -> str:
    # Scores keep every digit: evaluators sort by them, and neighbours can be one float32 apart.
    return f"{symptom} Q0 {id} {rank:04d} {float(score)!r} {tag}\n"
