"""Which texts run together. A batch is a list of rows, and is sized in tokens, not in texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence


def equal_length_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """No padding at all. The longest come first, so that the workers finish together."""
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, tokens // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def padded_batches(lengths: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Fewer and fuller batches, of at most `tokens` once padded to their longest text."""
    rows, start = sorted(range(len(lengths)), key=lambda row: -lengths[row]), 0
    while start < len(rows):
        size = max(1, tokens // max(1, lengths[rows[start]]))
        yield rows[start : start + size]
        start += size
