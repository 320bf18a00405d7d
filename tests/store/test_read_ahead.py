import os
from unittest.mock import Mock

import pytest

from symptomrank.store.embedded import read_ahead


def test_codes_are_read_at_first_and_again_only_once_they_have_left_the_cache(tmp_path, monkeypatch):
    folder = tmp_path / "segments/a/vector_storage"
    folder.mkdir(parents=True)
    codes = folder / "quantized.data"
    for file in (codes, folder / "matrix.dat"):
        file.write_bytes(os.urandom(2**23))
    monkeypatch.setattr(read_ahead, "_LEAST_BYTES", 0)
    monkeypatch.setattr(read_ahead, "_populate", populate := Mock(wraps=read_ahead._populate))
    ahead = read_ahead.ReadAhead(tmp_path)
    ahead(codes=True)
    ahead(codes=True)
    populate.assert_called_once_with(codes)

    def evict():
        with codes.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    if not hasattr(os, "RWF_NOWAIT") or evict() or not read_ahead._has_left_cache(codes, 2**23):
        pytest.skip("this system can't tell what is in its cache")
    evict()
    ahead(codes=True)
    assert populate.call_count == 2
