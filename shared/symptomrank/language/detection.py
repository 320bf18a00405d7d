"""Whether a corpus is surely not in English."""

import re
from collections.abc import Sequence

_ENGLISH = re.compile(
    r"\b(?:the|and|you|that|this|with|have|not|but|it|of|my|for|was|are|they|what|just|i['’]?m|can['’]?t)\b",
    re.IGNORECASE,
)
_PLAINLY_ENGLISH = 0.15
_LINK = re.compile(r"\S*(?:://|[@#\d_])\S*")
_CHARACTERS, _FEWEST_BYTES = 300, 100
_SURE, _SURE_OF_ONE = 0.6, 0.25
_NO_LANGUAGE = "zxx"


def other_language(texts: Sequence[str]) -> str | None:
    """The code of the main language, if most of the texts are clearly in others than English."""
    texts = [
        text for text in dict.fromkeys(_LINK.sub("", each[:_CHARACTERS]) for each in texts) if text.strip()
    ]
    whole = " ".join(texts)
    # The identifier takes half a second to load, which most corpora need not wait for.
    if len("".join(filter(str.isalpha, whole)).encode()) < _FEWEST_BYTES or (
        len(_ENGLISH.findall(whole)) >= _PLAINLY_ENGLISH * len(whole.split())
    ):
        return None
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identify = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).classify
    guesses = zip(texts, map(identify, texts), strict=True)
    others = [
        text
        for text, (code, chance) in guesses
        if code not in ("en", _NO_LANGUAGE) and chance >= _SURE_OF_ONE
    ]
    if 2 * len(others) <= len(texts):
        return None
    code, chance = identify(" ".join(others))
    return str(code) if code not in ("en", _NO_LANGUAGE) and chance >= _SURE else None
