"""A model's tokenizer, WordPiece or Unigram."""

from collections.abc import Sequence
from unicodedata import category

from tokenizers import Tokenizer, normalizers

from symptomrank.encoders.model import Model, damaged

# A cut changes only the word that it falls in, and WordPiece splits a word into 100 pieces at most.
_UNSETTLED_PIECES = 101
_CHARACTERS_TO_A_PIECE = 12


def is_readable(tokenizer: Tokenizer, text: str) -> bool:
    """Whether the model knows any of it but punctuation. All that it doesn't know has one meaning to it."""
    known = tokenizer.decode(tokenizer.encode(text).ids, skip_special_tokens=True)
    return any(category(character)[0] in "LNS" for character in known)


class WordPieces:
    def __init__(self, model: Model, max_pieces: int | None = None) -> None:
        try:
            self.tokenizer = tokenizer = Tokenizer.from_file(str(model.tokenizer))
        except Exception as error:  # tokenizers raises nothing more exact.
            raise damaged(model.tokenizer) from error
        # A model may round its table of words up.
        if not 0 <= model.vocabulary - tokenizer.get_vocab_size(False) < 128:
            raise damaged(model.tokenizer)
        # The file may say to pad, and to cut at another length than sentence-transformers does.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if model.lower_case:
            steps = [normalizers.Lowercase(), tokenizer.normalizer]
            tokenizer.normalizer = normalizers.Sequence([step for step in steps if step is not None])
        self.most = min(max_pieces or model.max_pieces, model.max_pieces)

    def __call__(self, texts: Sequence[str], cut: int | None = None) -> list[list[int]]:
        """As many of each text's ids as the model reads, [CLS] and [SEP] among them. Safe from many threads.

        Only `cut` characters of a long text are read, and more if they prove too few.
        """
        cut = cut or _CHARACTERS_TO_A_PIECE * self.most
        pieces = [e.ids for e in self.tokenizer.encode_batch_fast([text[:cut] for text in texts])]
        for row, (text, ids) in enumerate(zip(texts, pieces, strict=True)):
            if len(text) > cut and len(ids) < self.most + _UNSETTLED_PIECES:
                (pieces[row],) = self([text], 4 * cut)
            elif len(ids) > self.most:
                del ids[self.most - 1 : -1]
        return pieces
