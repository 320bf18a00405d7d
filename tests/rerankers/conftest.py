from contextlib import ExitStack

import pytest

from symptomrank import Workspace
from tests.standins.openai import KEY, OpenAIStandIn


@pytest.fixture
def openai():
    with OpenAIStandIn() as server:
        yield server


@pytest.fixture
def make(tmp_path, openai):
    """A re-ranker on one data folder, under the given settings. OpenAI's address is always the stand-in's."""
    with ExitStack() as stack:

        def reranker(kind, **settings):
            defaults = {"data": tmp_path / "data", "openai_base_url": openai.url, "openai_api_key": KEY}
            workspace = stack.enter_context(Workspace(**defaults | settings))
            return workspace.parts.reranker(f"{kind.__module__}.{kind.__name__}")

        yield reranker
