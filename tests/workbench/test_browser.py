import json
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from symptomrank import Workspace
from symptomrank.formats.rankings import format_rankings
from symptomrank.ledger.corpus import Corpus
from tests.serving import serving

SLEEP = 16
POOL = f"/judge/queue?assessor=first&symptom={SLEEP}&system=learned&depth=5"


def press(page, key, judged):
    page.keyboard.press(key)
    expect(page.locator("#tally")).to_contain_text(f"{judged} judged")


def shown(page):
    return page.locator("#sentence mark").inner_text()


def start_judging(page, assessor):
    page.get_by_label("Your name").fill(assessor)
    page.get_by_label("Depth").fill("4")
    page.get_by_label("These verdicts are for", exact=True).select_option("train")
    page.get_by_role("button", name="Start judging").click()
    expect(page.locator("#tally")).to_have_text("0 judged, 0 relevant, 4 to go")
    page.wait_for_load_state()


def test_from_a_ranking_through_two_assessors_and_a_refit_to_qrels_that_evaluate_reads(
    page, url, workspace, cli, tmp_path
):
    before = workspace.rank(SLEEP)
    best = [hit.sentence.text for hit in before.hits[:4]]
    page.goto(url)
    page.get_by_role("link", name="Changes in sleeping pattern").click()
    expect(page.locator(".hits mark").first).to_have_text(best[0])
    with page.expect_download() as run:
        page.get_by_role("link", name="TREC").click()
    run.value.save_as(tmp_path / "learned.run")

    page.get_by_role("link", name="Judge these").click()
    for assessor, relevant in ("first", best[1:]), ("second", best[1:3]):
        start_judging(page, assessor)
        for judged in range(1, 5):
            press(page, "r" if shown(page) in relevant else "n", judged)
        expect(page.get_by_text("Nothing is left in this queue")).to_be_visible()
        page.get_by_role("link", name="Change queue").click()

    page.get_by_role("link", name="Learn", exact=True).click()
    expect(page.locator("tbody td")).to_have_text(["2", "8", "0", "4", "75%", "0.50", "0.53"])
    page.get_by_role("button", name="Learn now").click()
    expect(page.locator("#learned")).to_contain_text("The training set has 4 judgments")
    assert workspace.rank(SLEEP).hits != before.hits

    page.get_by_label("Form", exact=True).select_option("erisk")
    with page.expect_download() as qrels:
        page.get_by_role("button", name="Download qrels").click()
    qrels.value.save_as(tmp_path / "qrels.csv")
    done = cli("evaluate", tmp_path / "qrels.csv", tmp_path / "learned.run", "--json")
    assert json.loads(done.stdout)["learned"]["AP"] == pytest.approx((1 / 2 + 2 / 3) / 2)


def test_markup_in_a_sentence_an_id_or_a_name_stays_text(page, url, awkward):
    script = "<script>alert(1)</script>"
    page.goto(f"{url}/explore/{SLEEP}")
    expect(page.locator(".hits mark", has_text=script)).to_have_count(1)
    twice = page.locator(".hits > li", has_text="I never sleep through the night.")
    expect(twice).to_contain_text("1 more hit with this text")
    twice.get_by_role("link", name="More like this").click()
    expect(page.locator(".card mark")).to_have_text("I never sleep through the night.")

    page.get_by_role("searchbox").fill(f'">{script}')
    page.keyboard.press("Enter")
    expect(page.locator("main q")).to_have_text(f'">{script}')

    page.goto(f"{url}/judge/queue?assessor={script}&symptom={SLEEP}&queue=teach&at=odd_0_0")
    assert script in shown(page)
    press(page, "r", 1)
    expect(page.locator("#last")).to_contain_text(script)
    assert awkward.judging.assessors() == [script]


def test_skip_undo_and_a_lost_connection_lose_no_sentence(page, url, workspace):
    page.goto(url + POOL)
    skipped = shown(page)
    with page.expect_navigation():
        page.keyboard.press("s")
    second = shown(page)
    press(page, "r", 1)
    assert shown(page) not in (skipped, second)
    press(page, "u", 0)
    assert shown(page) == second

    page.context.set_offline(True)
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    assert (shown(page), workspace.judging.verdicts()) == (second, [])
    page.context.set_offline(False)
    for judged in range(1, 5):
        press(page, "n", judged)
    assert shown(page) == skipped

    page.get_by_role("searchbox").press_sequentially("run")
    assert len(workspace.judging.verdicts()) == 4


def test_the_teaching_queue_learns_after_every_ten_verdicts(page, url, workspace):
    page.goto(f"{url}/judge?assessor=first&symptom={SLEEP}")
    page.get_by_label("Teach the model").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Start judging").click()
    for judged in range(1, 12):
        press(page, "rn"[judged > 5], judged)
        assert workspace.status().judgments == judged // 10 * 10
    page.keyboard.press("l")
    expect(page.locator("#learn")).to_contain_text("up to date")
    assert workspace.status().judgments == 11


def test_an_uploaded_run_is_compared_with_a_method_against_uploaded_qrels(page, url, workspace):
    rankings = workspace.rank_all()[:5]
    qrels = "".join(f"{each.symptom.id} 0 {each.hits[0].sentence.id} 1\n" for each in rankings)
    worse = format_rankings([replace(each, hits=each.hits[1:]) for each in rankings], "trec")

    def upload(kind, name, text):
        page.get_by_label("File").set_input_files({"name": name, "mimeType": "", "buffer": text.encode()})
        page.get_by_label("It holds").select_option(kind)
        page.get_by_role("button", name="Upload").click()

    page.goto(f"{url}/compare")
    upload("run", "theirs.run", qrels)
    expect(page.get_by_role("alert")).to_contain_text("theirs.run, line 1")
    for kind, name, text in ("run", "theirs.run", worse), ("qrels", "a&b.txt", qrels):
        upload(kind, name, text)
        expect(page.get_by_role("button", name=f"Remove {name}")).to_be_visible()
    page.get_by_label("config1").uncheck()
    page.get_by_label("run:theirs.run").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Compare").click()
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["1.0002", "0.000"])  # The 2 is raised.
    assert (
        page.locator("figure img").evaluate_all("all => all.map(plot => plot.naturalWidth > 0)") == [True] * 2
    )

    page.get_by_role("link", name="Where two disagree").click()
    expect(page.locator(".hits mark").first).to_have_text(rankings[0].hits[0].sentence.text)
    expect(page.locator(".hits .tag")).to_have_text(["relevant", "unjudged"])


def test_the_progress_of_an_unfinished_index_moves_by_itself(page, url, workspace):
    def publish(**state):
        with workspace.parts.db.write() as connection:
            Corpus.read(connection)._replace(**state).publish(connection)

    publish(complete=False, coverage=0.25)
    page.clock.install()
    page.goto(f"{url}/explore/{SLEEP}")
    expect(page.locator("#indexing")).to_contain_text("about 25%")
    publish(complete=True, coverage=1.0)
    page.clock.run_for(3000)
    expect(page.locator("#indexing")).to_contain_text("Indexing has finished")


def test_the_key_is_asked_for_once_until_signing_out(page, workspace):
    key = "open sesame, please"
    with Workspace(data=workspace.settings.data, api_key=key) as locked, serving(locked) as url:
        page.goto(url + POOL)
        page.get_by_label("key").fill(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        press(page, "r", 1)
        page.get_by_role("link", name="Learn", exact=True).click()
        expect(page.get_by_text("Assessors: first.")).to_be_visible()
        page.goto(f"data:text/html,<a href='{url}/learn'>A link from elsewhere</a>")
        page.get_by_role("link").click()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_have_css("border-radius", "8px")
        assert Axe().run(page).violations_count == 0
        assert page.goto(url).status == 401


def test_axe_finds_no_fault_and_nothing_overflows_in_light_or_narrow_dark(page, url, workspace):
    for hit in workspace.rank(SLEEP).hits[:2]:
        workspace.judging.judge("first", SLEEP, hit.sentence.id, hit.rank == 1, "evaluate")
    views = (
        *("/", f"/explore/{SLEEP}?method=config5&page=11", "/find?q=sleep", "/judge", POOL, "/learn"),
        *("/compare?system=learned&system=config1", "/compare/disagreements?depth=5", "/explore/nothing"),
    )
    axe, faults = Axe(), []
    for view in views:
        page.goto(url + view)
        for scheme, width in ("light", 1200), ("dark", 320):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            # To preload, axe would fetch the styles again, which only its experimental rules read.
            found = axe.run(page, options={"resultTypes": ["violations"], "preload": False}).response
            faults += [(view, scheme, each["id"], each["nodes"][0]["html"]) for each in found["violations"]]
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((view, scheme, "overflows"))
    assert faults == []
