"""The page in real Chromium."""

import json
import re
import shutil

from playwright.sync_api import expect

from qgcore.documents.pairs import read_pairs
from tests.web.servers import FACTS, pair_file, span

# Counted in UTF-16 units, as the browser does, so that it is independent of the page's code.
_ENDS = """(passage, words) => {
    const point = (offset) => {
        const walker = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
        while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
        const range = new Range();
        range.setStart(walker.currentNode, offset);
        range.setEnd(walker.currentNode, offset + 1);
        return range.getBoundingClientRect();
    };
    const start = passage.textContent.indexOf(words);
    const [first, last] = [point(start), point(start + words.length - 1)];
    const middle = (box) => box.y + box.height / 2;
    return [[first.left + 1, middle(first)], [last.right - 1, middle(last)]];
}"""


def drag(page, words):
    start, end = page.locator("#passage").evaluate(_ENDS, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def steer(page, action):
    """The request that `action` causes, once the reply's question is shown."""
    with page.expect_response("**/api/ask") as reply:
        action()
    question = reply.value.json()["question"]
    expect(page.locator("#question")).to_have_value(question)
    expect(page.locator("#question-card")).to_have_attribute("aria-busy", "false")
    return reply.value.request.post_data_json | {"question": question}


def open_pairs(page, server, data):
    review = server.upload(data, name="pairs.jsonl")
    page.goto(f"/#{review}")
    expect(page.locator("#question")).to_be_visible()
    return review


def wait_until_saved(page):
    expect(page.locator("#notes")).to_contain_text("All decisions saved")


def keep_draft(page):
    page.keyboard.press("k")
    expect(page.locator("#badge")).to_have_text("Kept")


def test_paste_steer_edit_reject_reload_and_export(page, server):
    passage = " ".join(FACTS[:2])
    page.goto("/")
    page.get_by_label("Text to ask about").fill(passage)
    page.get_by_role("button", name="Generate pairs").click()
    expect(page.locator("#passage")).to_have_text(passage)
    expect(page.locator("#progress")).to_be_hidden()
    review = page.url.partition("#")[2]

    first = steer(page, lambda: drag(page, "a rotating lens"))
    assert first["answer"] == span(passage, "a rotating lens")
    keep_draft(page)
    second = steer(page, lambda: drag(page, "Duncan Ferrow"))
    assert (second["answer"], second["aux"]) == (span(passage, "Duncan Ferrow"), [])
    assert second["question"] != first["question"]
    page.keyboard.press("x")
    third = steer(page, lambda: drag(page, "granite in 1851"))
    assert third["aux"] == [span(passage, "granite in 1851")]
    keep_draft(page)

    page.keyboard.press("e")
    page.locator("#question").fill("Who built the granite tower in 1851?")
    page.keyboard.press("Enter")
    page.locator(".row.is-kept", has_text="a rotating lens").click()
    page.keyboard.press("r")
    wait_until_saved(page)

    page.reload()
    expect(page.locator(".row.is-kept .main")).to_have_text("Who built the granite tower in 1851?")
    expect(page.locator(".row.is-rejected .main")).to_have_text(first["question"])
    page.get_by_role("button", name="Export").click()
    page.get_by_label("CSV").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download 1 pair").click()
    assert download.value.suggested_filename == "pasted-reviewed.csv"
    content = download.value.path().read_bytes()
    # test_retraining.py trains on this route's file, and needs no browser.
    assert content == server.export(review, format="csv")
    (pair,) = read_pairs(content, "export.csv").pairs
    assert (pair.question, pair.answer, pair.aux) == (
        "Who built the granite tower in 1851?",
        "Duncan Ferrow",
        ("granite in 1851",),
    )


def test_selection_is_right_after_emoji_and_accents(page, server):
    passage = "🎉 The 👩‍👩‍👧 family 🇫🇷 met Zoë at the cafe\u0301 in São Paulo 𝕏 on Monday."
    review = open_pairs(page, server, pair_file(1, passage, "Monday"))
    expect(page.locator("#passage mark.answer")).to_have_text("Monday")

    assert steer(page, lambda: drag(page, "ão Paul"))["answer"] == span(passage, "São Paulo")
    page.keyboard.press("x")
    steer(page, lambda: page.locator("#passage span", has_text="cafe").click())
    asked = steer(page, lambda: page.locator("#passage span", has_text="👧").click())
    assert asked["aux"] == [span(passage, "👩‍👩‍👧"), span(passage, "cafe\u0301")]
    page.keyboard.press("Shift+K")
    wait_until_saved(page)
    pair = json.loads(server.export(review))
    assert (pair["answer"], pair["answer_start"]) == ("São Paulo", passage.index("São"))
    assert pair["aux"] == ["👩‍👩‍👧", "cafe\u0301"]


def test_the_keyboard_alone_steers_decides_and_undoes(page, server):
    review = open_pairs(page, server, pair_file(3))
    for key in ("k", "r", "z", "ArrowDown", "a", "Home", "Shift+ArrowRight"):
        page.keyboard.press(key)
    asked = steer(page, lambda: page.keyboard.press("Enter"))
    assert asked["answer"] == span(FACTS[0], "Duncan Ferrow")
    page.keyboard.press("Escape")
    expect(page.locator("#question")).to_have_value("Question 2?")
    wait_until_saved(page)
    assert [pair["decision"] for pair in server.pairs(review)] == ["kept", "undecided", "undecided"]


def test_an_edit_does_not_overwrite_another_tabs_decision(page, server):
    review = open_pairs(page, server, pair_file(2))
    page.locator("#question").fill("A late edit?")
    server.change(review, server.pairs(review)[0], decision="rejected")
    expect(page.locator(".row.is-rejected")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text(re.compile("another tab.*A late edit"))
    expect(page.locator("#question")).to_have_value("Question 0?")
    assert server.pairs(review)[0]["decision"] == "rejected"


def test_a_decision_that_was_not_saved_is_taken_back_and_reported(page, server):
    open_pairs(page, server, pair_file(2))
    page.route("**/api/**", lambda route: route.abort())
    page.keyboard.press("k")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.locator(".row.is-kept")).to_have_count(0)
    expect(page.locator("#offline")).to_be_visible()


def test_markup_is_shown_as_text(page, server):
    markup = "<img src=x> <b>bold</b>"
    row = dict.fromkeys(("passage", "question", "answer", "section"), markup)
    page.goto("/")
    file = {"name": "<b>.jsonl", "mimeType": "text/plain", "buffer": json.dumps(row).encode()}
    page.locator("#file").set_input_files(file)
    expect(page.locator("#passage")).to_have_text(markup)
    expect(page.locator("#title")).to_have_text("<b>.jsonl")
    assert page.locator("#review img, #review b").count() == 0


def test_a_dropped_file_past_the_limit_is_explained(page, server):
    page.goto("/")
    expect(page.locator("#limit")).to_have_text("1")
    dropped = page.evaluate_handle(
        """() => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(1500000)], "big.pdf"));
            return transfer;
        }"""
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator("#home-error")).to_contain_text("big.pdf is 1.5 MB, past the limit of 1 MB")


def test_thousands_of_pairs_draw_only_the_rows_in_view(page, server):
    open_pairs(page, server, pair_file(5000))
    expect(page.locator("#place")).to_have_text("1 of 5,000")
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight")
    page.locator(".row", has_text="Question 4999?").click()
    expect(page.locator("#question")).to_have_value("Question 4999?")
    assert page.locator(".row").count() < 40


def test_switching_to_a_workspace_run_asks_it(page, server, built_sample):
    shutil.copytree(built_sample / "models", server.folder / "models", dirs_exist_ok=True)
    open_pairs(page, server, pair_file(1))
    asked = steer(page, lambda: page.locator("#model").select_option("sample-constrained"))
    assert asked["model"] == "sample-constrained"
    expect(page.locator("#hint")).to_contain_text("not trained to follow the answer")
