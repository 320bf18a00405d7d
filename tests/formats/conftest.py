import pytest

from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.reading import Notes, Options


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Saves a file under a name, and returns its sentences."""
    folder = tmp_path_factory.mktemp("formats")

    def read(name, content, **columns):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_sentences(path, columns))

    return read


@pytest.fixture
def noted(tmp_path):
    """As `read`, with options. It returns the sentences that are not empty, and the notes."""

    def noted(name, content, columns=None, **options):
        path, notes = tmp_path / name, Notes()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        sentences = read_sentences(path, columns, None, Options(**options), notes)
        return [each for each in sentences if each.text], notes

    return noted
