import csv
import json
from dataclasses import replace

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from symptomrank import Workspace
from symptomrank.formats.rankings import format_rankings
from symptomrank.ledger.corpus import Corpus
from symptomrank_indexer import forget, index
from tests.files import trec
from tests.serving import serving
from tests.study import GROUPS

SLEEP = 16
POOL = f"/judge/queue?symptom={SLEEP}&system=learned&depth=5"


def press(page, key, judged):
    page.keyboard.press(key)
    expect(page.locator("#tally")).to_contain_text(f"{judged} judged")


def shown(page):
    return page.locator("#sentence mark").inner_text()


def start(page, assessor="first", address=None):
    """From the form in which a queue is chosen."""
    if address:
        page.goto(address)
    page.get_by_label("Your name").fill(assessor)
    with page.expect_navigation():
        page.get_by_role("button", name="Start judging").click()


def click(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def downloaded(page, role, name):
    with page.expect_download() as download:
        page.get_by_role(role, name=name, exact=True).click()
    return download.value.path()


def test_two_assessors_explore_teach_pool_count_compare_and_export_one_symptom(page, study, cli):
    def judge(count, yes="r"):
        seen = []
        for judged in range(1, count + 1):
            seen.append(shown(page))
            press(page, yes if "sleep" in seen[-1] or "wake" in seen[-1] else "n", judged)
        return seen

    with serving(study) as url:
        page.goto(url)
        click(page, "link", "16 Changes in sleeping pattern")
        page.get_by_text("Filter", exact=True).click()
        page.get_by_label("café").check()
        page.get_by_label("Since").fill("2021-02")
        click(page, "button", "Apply filter")
        assert set(page.locator(".hits bdi.tag").all_inner_texts()) == {"café"}
        assert min(page.locator(".hits time").all_inner_texts()) == "2021-02-15"
        table = downloaded(page, "link", "CSV").read_text(encoding="utf-8")
        assert table[0] == "\ufeff" and {row["group"] for row in csv.DictReader(table.splitlines())} == {
            "café"
        }

        click(page, "link", "Judge this symptom")
        page.get_by_label("Teach the model").check()
        start(page)
        taught = judge(4)
        page.keyboard.press("l")
        expect(page.locator("#learn")).to_contain_text("up to date")

        page.goto(url + POOL)
        expect(page.locator("#tally")).to_have_text("0 judged, 0 relevant, 5 to go")
        pooled, shared_link = judge(5), page.url
        page.context.clear_cookies()
        start(page, "second", shared_link)
        assert set(judge(5)) == set(pooled) and not set(pooled) & set(taught)
        click(page, "link", "Compare these systems")
        expect(page.get_by_text("Sentences judged for training (4) were left out")).to_be_visible()

        click(page, "link", "Count")
        click(page, "link", "Judge a sample")
        page.get_by_label("Symptom").select_option(index=SLEEP - 1)
        start(page, "second")
        judge(8, "p")
        press(page, "d", 9)
        expect(page.locator("#last")).to_contain_text("relevant, denied")
        click(page, "link", "See the estimate")
        page.get_by_label("By", exact=True).select_option("group")
        click(page, "button", "Estimate")
        estimate = study.judging.counts.estimate(SLEEP, "group")
        expect(page.locator(".chart").first.locator("bdi")).to_have_text(["All", *sorted(GROUPS)])
        assert downloaded(page, "link", "Download CSV").read_text(encoding="utf-8-sig") == estimate.csv()

        click(page, "link", "Explore")
        card = page.locator(".symptoms li").nth(SLEEP - 1)
        expect(card).to_contain_text("4 for training, 10 for evaluation, 9 for a count")
        expect(card).to_contain_text(f"About {estimate.total.relevant.worded()} relevant")
        expect(page.get_by_text("No verdicts yet")).to_have_count(20)
        card.get_by_text("Top sentence").click()
        expect(card.locator(".passage")).to_have_text(study.rank(SLEEP).hits[0].sentence.text)

        click(page, "link", "Learn")
        expect(page.locator("tbody td")).to_contain_text(["2", "4", "10", "9", "5", "100%"])
        expect(page.locator("#learned")).to_contain_text("up to date. The training set has 4 judgments")
        qrels = downloaded(page, "button", "Download qrels")
        page.get_by_label("Verdicts", exact=True).select_option("train")
        assert len(downloaded(page, "button", "Download qrels").read_text().splitlines()) == 4
        page.goto(f"{url}/explore/{SLEEP}")
        done = cli("evaluate", qrels, downloaded(page, "link", "TREC"), "--json")
        assert len(qrels.read_text().splitlines()) == 5 and json.loads(done.stdout)["learned"]["P@10"] > 0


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

    start(page, script, f"{url}/judge?symptom={SLEEP}&queue=teach")
    page.goto(f"{page.url}&at=odd_0_0")
    assert script in shown(page)
    press(page, "r", 1)
    expect(page.locator("#last")).to_contain_text(script)
    assert awkward.judging.assessors() == [script]


def test_skip_undo_and_a_lost_connection_lose_no_sentence(page, url, workspace):
    start(page, address=url + POOL)
    skipped = shown(page)
    page.keyboard.press("s")
    expect(page.locator("#sentence mark")).not_to_have_text(skipped)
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


def test_no_key_acts_on_a_view_that_is_leaving_or_out_of_date(page, url, workspace):
    start(page, address=url + POOL)
    skipped, held = shown(page), []
    page.route("**/judge/queue*", lambda route: held.append(route), times=1)
    page.keyboard.press("s")
    page.keyboard.press("r")  # while the next sentence is loading
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(page.locator("#sentence mark")).not_to_have_text(skipped)
    assert workspace.judging.verdicts() == []

    press(page, "r", 1)
    page.route("**/judge/queue*", lambda route: route.abort(), times=1)
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("next view did not load")
    press(page, "u", 2)
    press(page, "u", 1)
    assert [each.relevant for each in workspace.judging.verdicts()] == [True]


def test_a_forgotten_writers_sentence_leaves_the_screen_and_blocks_no_queue(page, url, workspace):
    def forget_the_writer():
        (sentence,) = workspace.sentences([page.locator("[name=id]").input_value()])
        forget(workspace, sentence.writer)
        return sentence.text

    page.clock.install()
    start(page, address=url + POOL)
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 1)
    text = forget_the_writer()
    page.keyboard.press("r")
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    assert shown(page) != text
    text = forget_the_writer()
    page.clock.run_for(3000)
    expect(page.locator("#sentence mark")).not_to_have_text(text)


def test_the_teaching_queue_learns_after_every_ten_verdicts(page, url, workspace):
    page.goto(f"{url}/judge?symptom={SLEEP}")
    page.get_by_label("Teach the model").check()
    start(page)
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
        page.get_by_label("File", exact=True).set_input_files(
            {"name": name, "mimeType": "", "buffer": text.encode()}
        )
        page.get_by_label("It holds").select_option(kind)
        page.get_by_role("button", name="Upload").click()

    page.goto(f"{url}/compare")
    upload("run", "theirs.run", qrels)
    expect(page.get_by_role("alert")).to_contain_text("theirs.run, line 1")
    for kind, name, text in ("run", "theirs.run", worse), ("qrels", "a&b.txt", qrels):
        upload(kind, name, text)
        expect(page.get_by_label(f"Remove {name}")).to_be_visible()
    page.get_by_label("config1").uncheck()
    page.get_by_label("run:theirs.run").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Compare").click()
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["1.0002", "0.000"])  # The 2 is raised.
    assert (
        page.locator("figure img").evaluate_all("all => all.map(plot => plot.naturalWidth > 0)") == [True] * 2
    )

    plot, other = page.locator("figure img").first.get_attribute("src"), format_rankings(rankings, "trec")
    upload("run", "theirs.run", other)
    expect(page.get_by_role("alert")).to_contain_text("Another run file named theirs.run")
    page.get_by_label("Replace one").check()
    upload("run", "theirs.run", other)
    expect(page.locator("figure img").first).not_to_have_attribute("src", plot)
    page.get_by_label("Replace one").check()
    upload("run", "theirs.run", worse)
    expect(page.locator("figure img").first).to_have_attribute("src", plot)

    click(page, "link", "Where two disagree")
    expect(page.locator(".hits .tag")).to_have_count(0)
    click(page, "link", "Show the labels")
    expect(page.get_by_role("link", name="Judge their pool")).to_have_count(0)
    expect(page.locator(".hits mark").first).to_have_text(rankings[0].hits[0].sentence.text)
    expect(page.locator(".hits .tag")).to_have_text(["relevant", "unjudged"])

    click(page, "link", "Compare")
    page.get_by_label("Remove theirs.run").click()
    assert len(workspace.judging.uploads.all()) == 2
    page.get_by_role("button", name="Yes, remove it").click()
    expect(page.get_by_label("Remove theirs.run")).to_have_count(0)


def test_the_progress_of_an_unfinished_index_moves_by_itself(page, url, workspace):
    def publish(**state):
        with workspace.parts.db.write() as connection:
            Corpus.read(connection)._replace(**state).publish(connection)

    publish(complete=False, coverage=0.25)
    page.clock.install()
    page.goto(f"{url}/explore/{SLEEP}")
    expect(page.locator("#progress")).to_contain_text("about 25%")
    publish(complete=True, coverage=1.0)
    page.clock.run_for(3000)
    expect(page.locator("#progress")).to_contain_text("Indexing has finished")

    page.context.set_offline(True)
    page.clock.run_for(3000)
    expect(page.locator("#lost")).to_contain_text("may be out of date")
    page.get_by_role("link", name="CSV").click()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")


def test_an_empty_page_notices_the_first_sentences_and_a_neighbour_never_turns_one_round(
    page, empty, tmp_path
):
    with serving(empty) as url:
        page.clock.install()
        page.goto(f"{url}/explore/{SLEEP}?method=config1")
        index(empty, trec(tmp_path / "a.trec", {"a_0_1": "I never sleep."}, pre="لا أستطيع النوم"))
        page.clock.run_for(3000)
        expect(page.locator(".passage")).to_have_css("direction", "ltr")
        expect(page.locator(".neighbour")).to_have_css("direction", "rtl")


def test_the_key_is_asked_for_once_until_signing_out(page, workspace):
    key = "open sesame, please"
    with Workspace(data=workspace.settings.data, api_key=key) as locked, serving(locked) as url:
        page.goto(url + POOL)
        page.get_by_label("key").fill(key)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        start(page)
        press(page, "r", 1)
        page.get_by_role("link", name="Learn", exact=True).click()
        expect(page.get_by_text("Assessors: first.")).to_be_visible()
        page.goto(f"data:text/html,<a href='{url}/learn'>A link from elsewhere</a>")
        page.get_by_role("link").click()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("button", name="Sign in")).to_have_css("border-radius", "8px")
        assert Axe().run(page).violations_count == 0
        assert page.goto(url).status == 401


def test_axe_finds_no_fault_and_nothing_overflows_in_light_or_narrow_dark(page, study):
    judging = study.judging
    for hit in study.rank(SLEEP).hits[:2]:
        judging.judge("first", SLEEP, hit.sentence.id, hit.rank == 1, "evaluate")
    for each in judging.counts.queue("first", judging.counts.draw(SLEEP)).sentences:
        judging.judge("first", SLEEP, each.id, True, "count", "present")
    judging.uploads.add("run", "a_long_name_" * 6, b"16 Q0 a 1 1 r\n")
    views = (
        *(
            "/",
            f"/explore/{SLEEP}?method=config5&page=11",
            "/find?q=sleep&where=group=none",
            "/judge?queue=count",
        ),
        *(POOL, "/learn", "/count?by=group", "/compare?system=learned&system=config1"),
        *("/compare/disagreements?depth=5&labels=true", "/nothing"),
    )
    with serving(study) as url:
        start(page, address=url + POOL)
        assert accessibility_faults(page, url, views) == []


def accessibility_faults(page, url, views):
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
    return faults
