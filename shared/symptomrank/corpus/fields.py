"""What the indexed sentences can be filtered by. The store is asked, so what is erased is never listed."""

from functools import lru_cache

from symptomrank.errors import InputError
from symptomrank.filters import Filter, listed
from symptomrank.ledger.corpus import Corpus
from symptomrank.ledger.database import Database
from symptomrank.store.conditions import FIELDS, NAMES
from symptomrank.store.protocol import Store

_MOST_VALUES = 20_000


class Fields:
    """Safe to share between threads."""

    def __init__(self, db: Database, store: Store) -> None:
        self._db, self._store = db, store
        self._facet = lru_cache(4)(lambda key, corpus: store.facet("sentences", key, _MOST_VALUES))

    def names(self) -> list[str]:
        """`date` and `group`, if any sentence has them, and the kept columns."""
        return sorted(self._held(NAMES))

    def kept(self) -> list[str]:
        return [name for name in self.names() if name not in ("date", "group")]

    def values(self, name: str) -> list[str]:
        """The commonest first. Of a field with very many, the rare ones are left out."""
        pairs = (each.partition("=") for each in self._held(FIELDS))
        return [value for field, _, value in pairs if field == name and value]

    def check(self, filter: Filter) -> None:
        """A misspelling must not look like a finding of nothing."""
        names = self.names() if filter else []
        if (filter.since or filter.until) and "date" not in names:
            raise InputError(
                "No sentence in the index has a date. Index the files again, with --column date=NAME if need be."
            )
        for name, values in filter.where:
            if name not in names:
                raise InputError(
                    f"No sentence has a field named {name}. The fields are: {listed(set(names) - {'date'}, name)}. "
                    "`index --keep COLUMN` stores another."
                )
            for value in values:
                if not self._store.scroll("sentences", 0, 1, Filter(((name, (value,)),))):
                    raise InputError(
                        f"No sentence has {name}={value}. Its values are: {listed(self.values(name), value)}."
                    )

    def _held(self, key: str) -> list[str]:
        with self._db.read() as connection:
            corpus = Corpus.read(connection)
        return self._facet(key, corpus) if corpus.sentences else []  # Opening the store would make one.
