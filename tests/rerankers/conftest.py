import pytest

from symptomrank.folder import Folder
from symptomrank.settings import Settings
from tests.standins.openai import KEY, OpenAIStandIn


@pytest.fixture
def openai():
    with OpenAIStandIn() as server:
        yield server


@pytest.fixture
def folder(tmp_path, openai):
    """Opens one data folder under the given settings. OpenAI's address is always the stand-in's."""
    opened = []

    def open_folder(**settings):
        defaults = {"data": tmp_path / "data", "openai_base_url": openai.url, "openai_api_key": KEY}
        opened.append(Folder(Settings(**defaults | settings)))
        return opened[-1]

    yield open_folder
    for each in opened:
        each.close()
