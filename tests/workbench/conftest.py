import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from symptomrank_indexer import index
from tests.serving import serving
from tests.study import study_copy

AWKWARD = """\
<DOC><DOCNO>odd_0_0</DOCNO><PRE>&lt;img src=x onerror=alert(1)&gt;</PRE>
<TEXT>I can't sleep at night &lt;script&gt;alert(1)&lt;/script&gt; and I lie awake.</TEXT></DOC>
<DOC><DOCNO>a&amp;b#"/_0_0</DOCNO><TEXT>I never sleep through the night.</TEXT></DOC>
<DOC><DOCNO>odd_0_2</DOCNO><TEXT>I never sleep through the night.</TEXT></DOC>
"""


@pytest.fixture
def awkward(workspace, tmp_path):
    """The sample, with markup in a sentence and in an id, and one text under two ids."""
    (tmp_path / "awkward.trec").write_text(AWKWARD)
    index(workspace, tmp_path / "awkward.trec")
    return workspace


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")  # or else Playwright's own
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A test fails if its page raises, opens a dialog, breaks its content policy or calls another host."""
    faults = []
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda call: call.url.startswith("http://127.0.0.1:") or faults.append(call.url))
        yield page
    assert faults == []


@pytest.fixture
def url(workspace):
    with serving(workspace) as url:
        yield url


@pytest.fixture
def study(tmp_path_factory, tmp_path):
    with study_copy(tmp_path_factory, tmp_path) as workspace:
        yield workspace
