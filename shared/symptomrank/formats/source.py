"""A named stream of bytes, as text or as lines, in bounded memory."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import webencodings

from symptomrank.errors import InputError, TooLargeError
from symptomrank.limits import RECORD_CHARACTERS

CHUNK_BYTES = 2**18


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    """What messages call it."""
    read: Callable[[int], bytes]

    def chunks(self) -> Iterator[str]:
        """UTF-8, or what a byte order mark says, with every kind of line end as a line feed."""
        decoder = webencodings.IncrementalDecoder("utf-8", errors="strict")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line = 1
        try:
            for data in iter(partial(self.read, CHUNK_BYTES), b""):
                chunk = newlines.decode(decoder.decode(data))
                line += chunk.count("\n")
                yield chunk
            yield newlines.decode(decoder.decode(b"", final=True), final=True)
        except UnicodeDecodeError as error:
            line += error.object.count(b"\n", 0, error.start)
            cause = "the text is not UTF-8 (is it Windows-1252?). Save the file with the UTF-8 encoding."
            raise self.error(line, cause) from None

    def lines(self) -> Iterator[str]:
        """Each with its line feed, so that a quoted cell of a table can span them."""
        rest, number = "", 1
        for chunk in self.chunks():
            *whole, rest = (rest + chunk).split("\n")
            for line in whole:
                self.check_size(number, len(line))
                yield line + "\n"
                number += 1
            self.check_size(number, len(rest))
        if rest:
            yield rest

    def check_size(self, line: int, characters: int) -> None:
        if characters > RECORD_CHARACTERS:
            cause = f"a record is longer than the limit of {RECORD_CHARACTERS:,} characters. Split it."
            raise TooLargeError.at(self.name, line, cause)

    def error(self, line: int, cause: str) -> InputError:
        return InputError.at(self.name, line, cause)


def from_bytes(data: bytes, name: str) -> Source:
    return Source(name, io.BytesIO(data).read)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: object, error: OSError) -> InputError:
    return InputError(f"{path} can't be read: {error.strerror or error}.")
