"""The default model's tokenizer."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from symptomrank.encoders.model_files import model_file

MAX_PIECES = 256
VOCABULARY_SIZE = 30522


class WordPieces:
    def __init__(self, model_folder: Path | None = None) -> None:
        self._tokenizer = Tokenizer.from_file(str(model_file("tokenizer.json", model_folder)))
        # The file says to pad, and to cut at 128. sentence-transformers cuts at 256.
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_PIECES)

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's first `MAX_PIECES` ids, [CLS] and [SEP] among them. Safe from many threads."""
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
