"""The stated limits on input, each well above what real corpora hold."""

RECORD_CHARACTERS = 1_000_000
NAME_CHARACTERS = 500
FIELD_CHARACTERS = 2000
QUERY_CHARACTERS = 50_000
REQUEST_BYTES = 16 * 2**20
ARCHIVE_EXPANSION = 200
QUESTIONNAIRE_BYTES = 16 * 2**20
PAGE_HITS = 10_000
"""In one answer of the API. `offset` reaches any depth."""
RANKING_DEPTH = 1000
"""Not a limit: the depth of a run, unless another is asked for."""
