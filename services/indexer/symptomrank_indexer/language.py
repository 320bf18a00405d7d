"""A new corpus that is not in English is stopped, since the default encoder would rank it wrongly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.reading import Notes, Options
from symptomrank.language.detection import other_language
from symptomrank_indexer.choices import Choices
from symptomrank_indexer.stillness import fingerprint

_DRAWS = 40
_SENTENCES_A_DRAW, _BYTES_A_DRAW = 100, 2**20
_SAMPLE = 400


class _EnoughError(Exception):
    """A filter may take few of a dump's rows, so the bytes are bounded too."""


def require_english(paths: Sequence[Path], choices: Choices, is_folder_empty: bool) -> None:
    """Judged from the starts of some files, which are drawn by their size."""
    ends = np.cumsum([fingerprint(path).size for path in paths])
    if not paths or not ends[-1]:
        return
    drawn = Counter(np.searchsorted(ends, (np.arange(_DRAWS) + 0.5) * ends[-1] / _DRAWS).tolist())
    texts = [text for place, draws in drawn.items() for text in _start(paths[place], choices, draws)]
    if code := other_language(texts[:: 1 + len(texts) // _SAMPLE]):
        where = "" if is_folder_empty else ", and name a new data folder with --data"
        raise InputError(
            f"Most of this text is not English, so nothing was indexed. Add --language {code}, or the right code, "
            f"for the multilingual model{where}. To index it as English all the same, add --language en."
        )


def _start(path: Path, choices: Choices, draws: int) -> Iterator[str]:
    def on_bytes(position: int) -> None:
        if position > draws * _BYTES_A_DRAW + _BYTES_A_DRAW:
            raise _EnoughError

    with suppress(InputError, _EnoughError):  # The run itself reports a bad file.
        sentences = read_sentences(path, dict(choices.columns), on_bytes, choices.options(Options()), Notes())
        yield from (each.text for each in islice(sentences, draws * _SENTENCES_A_DRAW))
