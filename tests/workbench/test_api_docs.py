from playwright.sync_api import expect

from symptomrank import Workspace
from tests.serving import serving

KEY = "open sesame, please"


def test_the_api_docs_work_behind_the_login_with_no_outside_request(page, workspace):
    with Workspace(data=workspace.settings.data, api_key=KEY) as keyed, serving(keyed) as url:
        page.goto(f"{url}/docs")
        page.get_by_label("key").fill(KEY)
        page.get_by_role("button", name="Sign in").click()
        page.locator('[data-path="/symptoms/{id}/ranking"]').click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text(workspace.rank(16).hits[0].sentence.id)
