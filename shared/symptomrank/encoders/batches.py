"""Which texts run together. A batch is a list of rows, and is sized in tokens, not in texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

_MOST_TEXTS = 64


def rounded_length(length: int) -> int:
    """Sentences keep their length. Longer texts are padded, by a sixteenth on average."""
    step = 1 if length <= 32 else 2 ** ((length - 1).bit_length() - 4)
    return length + -length % step


def equal_length_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Of one rounded length each, and either full or a power of four in size.

    OpenVINO compiles kernels for each shape on each core, at 5 ms and up to 2 MB a time, so shapes must be few.
    """
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[rounded_length(length)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        start, full = 0, min(_MOST_TEXTS, 2 ** (max(1, tokens // length).bit_length() - 1))
        while left := len(rows) - start:
            size = full if left >= full else 4 ** ((left.bit_length() - 1) // 2)
            yield rows[start : start + size]
            start += size


def padded_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Fewer and fuller batches, of at most `tokens` once padded to their longest text."""
    rows, start = sorted(range(len(lengths)), key=lambda row: -lengths[row]), 0
    while start < len(rows):
        size = max(1, tokens // max(1, lengths[rows[start]]))
        yield rows[start : start + size]
        start += size
