"""The default model's tokenizer."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from symptomrank.encoders.hub import TOKENIZER
from symptomrank.encoders.model_files import model_file, wrong_file

MAX_PIECES = 256
VOCABULARY_SIZE = 30522

# A cut changes only the word that it falls in, and a word has at most 100 pieces.
_SETTLED_PIECES = MAX_PIECES + 101
_FIRST_CUT = 3000


class WordPieces:
    def __init__(self, model_folder: Path | None = None) -> None:
        path = model_file(TOKENIZER, model_folder)
        try:
            self._tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # tokenizers raises nothing more exact.
            raise wrong_file(path) from error
        if self._tokenizer.get_vocab_size() != VOCABULARY_SIZE:
            raise wrong_file(path)
        # The file says to pad, and to cut at 128, where sentence-transformers cuts at 256.
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def __call__(self, texts: Sequence[str], cut: int = _FIRST_CUT) -> list[list[int]]:
        """Each text's first `MAX_PIECES` ids, [CLS] and [SEP] among them. Safe from many threads.

        Only `cut` characters of a long text are read, and more if they prove too few.
        """
        pieces = [e.ids for e in self._tokenizer.encode_batch_fast([text[:cut] for text in texts])]
        for row, (text, ids) in enumerate(zip(texts, pieces, strict=True)):
            if len(text) > cut and len(ids) < _SETTLED_PIECES:
                (pieces[row],) = self([text], 4 * cut)
            elif len(ids) > MAX_PIECES:
                del ids[MAX_PIECES - 1 : -1]
        return pieces
