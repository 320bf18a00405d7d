"""What a model said of a text is kept, so that nothing is computed or paid for twice."""

from collections.abc import Callable, Sequence

import numpy as np

from symptomrank.ledger.database import Database, among
from symptomrank.records import Sentence, Vectors
from symptomrank.text import digest


class ModelCache:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rows(
        self,
        model: str,
        sentences: Sequence[Sentence],
        compute: Callable[[list[str]], Vectors],
        batch: int = 256,
    ) -> Vectors:
        """One row for each sentence. Each batch is saved as it comes, so a failure loses only its own."""
        if not sentences:
            return np.empty((0, 0), np.float32)
        name, keys = digest(model), [digest(sentence.text) for sentence in sentences]
        condition, wanted = among(keys)
        known = dict(
            self._db.rows(
                f"SELECT text, vector FROM embeddings WHERE model = ? AND text {condition}", (name, wanted)
            )
        )
        missing = list(
            {key: each for key, each in zip(keys, sentences, strict=True) if key not in known}.items()
        )
        for start in range(0, len(missing), batch):
            part = missing[start : start + batch]
            vectors = np.asarray(compute([sentence.text for _, sentence in part]), np.float32)
            rows = [(key, each.writer, row.tobytes()) for (key, each), row in zip(part, vectors, strict=True)]
            with self._db.write() as connection:
                connection.executemany(f"INSERT OR IGNORE INTO embeddings VALUES ({name}, ?, ?, ?)", rows)
            known.update((key, vector) for key, _, vector in rows)
        return np.frombuffer(bytearray().join(known[key] for key in keys), np.float32).reshape(len(keys), -1)
