"""A named stream of bytes, as text or as lines, in bounded memory."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path

import webencodings

from symptomrank.errors import CutShortError, InputError, TooLargeError
from symptomrank.limits import RECORD_CHARACTERS

CHUNK_BYTES = 2**18

NOT_UTF8 = "the text is not UTF-8: it may be Windows-1252, or cut short. Save it with the UTF-8 encoding."

Read = Callable[[int], bytes]


class Source:
    """UTF-8, or what a byte order mark says, with every kind of line end as a line feed. Read once."""

    def __init__(self, name: str, read: Read, whole_lines: bool = False, errors: str = "strict") -> None:
        self.name, self.whole_lines = name, whole_lines
        self.open_end = False
        """Set when the last line has no line end. With `whole_lines`, `lines` leaves that one out."""
        chunks = self._decode(read, errors)
        self.head = next(filter(None, chunks), "")
        """The first chunk, to tell what kind of file this is."""
        self.chunks = chain([self.head], chunks)
        if self.head.count("\0") > len(self.head) / 4:
            raise self.error(1, "this is binary, UTF-32 or unmarked UTF-16. Save it with the UTF-8 encoding.")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, each with its line feed, so that a quoted cell of a table can span them."""
        for first, lines, end in self.blocks():
            for number, line in enumerate(lines, first):
                yield number, line + end

    def blocks(self) -> Iterator[tuple[int, list[str], str]]:
        """Many lines at a time: the number of the first, the lines, and the line end that each had."""
        rest, number = "", 1
        for chunk in self.chunks:
            lines = chunk.split("\n")
            lines[0] = rest + lines[0]
            self.check_size(number, len(lines[0]))  # The others are shorter than a chunk.
            rest = lines.pop()
            yield number, lines, "\n"
            number += len(lines)
        if rest.strip():
            self.open_end = True
            if not self.whole_lines:
                yield number, [rest], ""

    def check_size(self, line: int, characters: int) -> None:
        check_size(self.name, line, characters)

    def error(self, line: int, cause: str) -> InputError:
        return InputError.at(self.name, line, cause)

    @contextmanager
    def blaming(self, line: int) -> Iterator[None]:
        """Code that knows no file or line raises a ValueError with the cause alone."""
        try:
            yield
        except ValueError as error:
            raise self.error(line, str(error)) from None

    def _decode(self, read: Read, errors: str) -> Iterator[str]:
        decoder = webencodings.IncrementalDecoder("utf-8", errors=errors)
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line, is_at_end = 1, False
        try:
            for data in iter(partial(read, CHUNK_BYTES), b""):
                chunk = newlines.decode(decoder.decode(data))
                line += chunk.count("\n")
                yield chunk
            is_at_end = True
            yield newlines.decode(decoder.decode(b"", final=True), final=True)
        except UnicodeDecodeError as error:
            if (
                is_at_end
                and self.whole_lines
                and ("end of data" in error.reason or "truncated" in error.reason)
            ):
                yield "\ufffd"  # Half a character, on the line that is left out.
                return
            line += error.object.count(b"\n", 0, error.start)
            raise (CutShortError if is_at_end else InputError).at(self.name, line, NOT_UTF8) from None


def check_size(name: str, line: int, characters: int) -> None:
    if characters > RECORD_CHARACTERS:
        cause = f"a record is longer than the limit of {RECORD_CHARACTERS:,} characters. Split it."
        raise TooLargeError.at(name, line, cause)


def from_bytes(data: bytes, name: str) -> Source:
    return Source(name, io.BytesIO(data).read)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror or error}.") from None
