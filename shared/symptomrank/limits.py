"""The stated limits on input, each well above what real corpora hold."""

RECORD_CHARACTERS = 1_000_000
QUERY_CHARACTERS = 50_000
REQUEST_BYTES = 16 * 2**20
ARCHIVE_EXPANSION = 200
RANKING_DEPTH = 1000
