from contextlib import ExitStack

import httpx
import pytest

from symptomrank import Workspace
from symptomrank_indexer import index
from tests.files import trec
from tests.serving import serving


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    """Three sentences, and the rankings that tests add. Held open, so that its store starts once."""
    root = tmp_path_factory.mktemp("small")
    texts = {
        "ann_1_0": "I lie awake all night.",
        "bob_1_0": "=1+1 I cry every day.",
        "cy_1_0": 'I ate <b>"crème"</b>, twice.',
    }
    with Workspace(data=root / "data") as workspace:
        index(workspace, trec(root / "small.trec", texts))
        yield root / "data"


@pytest.fixture
def client_of(small_folder):
    """Makes a server, for a workspace or else for the small folder with some settings, and gives its client."""
    with ExitStack() as stack:

        def start(workspace=None, **settings):
            workspace = workspace or stack.enter_context(Workspace(**{"data": small_folder} | settings))
            url = stack.enter_context(serving(workspace))
            return stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))

        yield start


@pytest.fixture(scope="session")
def api(small_folder):
    """The client of a keyless server on the small folder."""
    with (
        Workspace(data=small_folder) as workspace,
        serving(workspace) as url,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        yield client
