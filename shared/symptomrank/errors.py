"""The errors that users see. A message says what is wrong, where, and what to do next.

No message quotes a sentence or a query, since messages end up in logs.
"""


class SymptomRankError(Exception):
    """The root of the family: an exit code in the command, a status in the API."""


class InputError(SymptomRankError):
    """A file, argument or setting that can't be used as it is."""

    @classmethod
    def at(cls, file: object, line: int, cause: str) -> "InputError":
        return cls(f"{file}, line {line}: {cause}")


class TooLargeError(InputError):
    """Input past one of the stated limits."""


class CutShortError(InputError):
    """A file that ends before its format says it should, as while it is being copied."""


class NotFoundError(SymptomRankError):
    """No such symptom, method, sentence, run or writer."""


class ConflictError(SymptomRankError):
    """It would replace or spoil what is already there."""


class NotReadyError(SymptomRankError):
    """Something must be indexed, learned, installed or set first."""


class UnavailableError(SymptomRankError):
    """The store, the disk or a model's host can't serve now. The same call may work later."""
