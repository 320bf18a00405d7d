"""HNSW's settings, the same embedded and on a server. `benchmarks/ann.py` measures their recall."""

LINKS = 16
BUILD_BREADTH = 100
FULL_SCAN_KB = 10_000


def search_breadth(limit: int) -> int:
    """HNSW's `ef`. A head lies far from every sentence, so its top 1000 needs a much wider search."""
    return max(512, 8 * limit)
