import pytest

from symptomrank.formats.corpus import read_sentences


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves a file under a name, and returns its sentences."""
    folder = tmp_path_factory.mktemp("formats")

    def read(name, content, **columns):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_sentences(path, columns))

    return read
