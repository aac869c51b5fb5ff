"""The desk in Chromium, with no mouse and no network."""

import re
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from browsing import open_page, press, scrolling, settled
from courses import BIN
from marking import Client, hand_in, key_of, link_for, serving, site
from playwright.sync_api import expect
from records import column
from week import LAB, QUESTION

pytestmark = pytest.mark.xdist_group("browser")
FIVE_SENTENCES = " The spread of $\\mu$ and the noise of one night add up, as variances do." * 5
# Each answer says what it deserves: these keys, for this total.
KEYS = {"full": "f", "both": "12", "first": "1", "mixed": "q2", "nothing": "0"}
TOTALS = {"full": "6", "both": "6", "first": "5", "mixed": "5.5", "nothing": "4"}


def first_question(browser, link):
    page = open_page(browser, link)
    for selector in (".choices", "#questions"):
        if page.locator(selector).count():
            with page.expect_navigation():
                page.keyboard.press("1")
    settled(page)
    return page


def test_a_question_goes_through_the_class_by_keyboard_alone(tiny, browser):
    hand_in(tiny, {name: name + FIVE_SENTENCES for name in KEYS})
    with serving(tiny) as url:
        page = first_question(browser, link_for(tiny, "Ann", url))
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        press(page, "Enter")
        expect(page.locator("#problem")).to_contain_text("Give a mark first")
        for left in range(len(KEYS), 0, -1):
            expect(page.locator("#left")).to_have_text(f"{left} left")
            assert (scrolling(page), page.locator("#answer math").count()) == ([], 5)
            name = page.inner_text("#answer").split()[0]
            press(page, *KEYS[name], "Enter")
        expect(page.locator("#done")).to_contain_text("Nothing is left")
        assert column(tiny) == TOTALS

        press(page, "u", "c")
        page.keyboard.type("See **f** and $x^2$")
        expect(page.locator("#preview msup")).to_be_visible()
        assert column(tiny)[name] == ""
        press(page, "Escape", "m", "3", "Enter")
        expect(page.locator("#problem")).to_contain_text("“3” is not a number from 0 to 2")
        press(page, "Backspace", "0", ",", "5", "Enter")
        expect(page.locator("#done")).to_be_visible()
        assert column(tiny)[name] == "4.5"

        hand_in(tiny, {"late": "Late", "later": "Later"})
        page.reload()
        skipped = page.inner_text("#answer").strip()
        press(page, "s", "v", "1", "f", "Enter")
        expect(page.locator("#left")).to_have_text("1 left")
        expect(page.locator("#answer")).to_have_text(skipped)
        with page.expect_popup() as notebook:
            press(page, "n")
        expect(notebook.value.locator(f"#{QUESTION}")).to_have_text(skipped)
    [other] = {"late", "later"} - {skipped.lower()}
    assert "See <strong>f</strong> and <math" in tiny.page(other)
    assert all(address.startswith(url) for address in addresses)


def test_a_reload_keeps_what_was_typed_and_a_refusal_stops_the_keys(tiny, browser):
    hand_in(tiny, {"a": "First thoughts"})
    with serving(tiny) as url:
        page = first_question(browser, link_for(tiny, "Ann", url))
        press(page, "1", "c", *"Half a")
        page.reload()
        expect(page.locator("#comment")).to_have_value("Half a")
        expect(page.locator("#mark")).to_have_value("1")

        hand_in(tiny, {"a": "Second thoughts"})
        press(page, "Enter")
        expect(page.locator("#notice")).to_contain_text("Not saved. This answer has changed")
        press(page, "f", "Enter")  # from a marker who has not looked up
        expect(page.locator("#answer")).to_have_text("Second thoughts")
        expect(page.locator("#mark")).to_have_value("")
        expect(page.locator("#comment")).to_have_value("Half a")

        bo = Client(site(tiny), link_for(tiny, "Bo"))
        bo.save(bo.show(key=key_of(tiny, "a")), mark="0.5")
        press(page, "Escape", "f", "Enter")
        expect(page.locator("#notice")).to_contain_text("been given 0.5 by Bo")
        press(page, "f", "Enter")
        expect(page.locator("#mark")).to_have_value("0.5")
    assert column(tiny) == {"a": "4.5"}


def test_stray_typing_undoes_nothing_and_a_rival_s_comment_is_shown(tiny, browser):
    hand_in(tiny, {"a": "One view", "b": "Another view"})
    with serving(tiny) as url:
        page = first_question(browser, link_for(tiny, "Ann", url))
        press(page, "f", "Enter")
        for stray in ("fun", "0.5"):
            settled(page)
            page.keyboard.type(stray)
            expect(page.locator("#notice")).to_contain_text("That key does nothing here")
            press(page, "Escape")
        assert sorted(column(tiny).values()) == ["", "6"]

        press(page, "c", *"Mine", "Escape")
        [other] = [student for student, total in column(tiny).items() if not total]
        bo = Client(site(tiny), link_for(tiny, "Bo"))
        bo.save(bo.show(key=key_of(tiny, other)), mark="1", comment="Bo's")
        press(page, "Enter")
        expect(page.locator("#comment")).to_have_value("Bo's\n\nMine")


@contextmanager
def marking_command(tiny, port=0):
    command = [BIN / "bayeslab", "mark", LAB, "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, cwd=tiny.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = re.search(r"http://\S+", server.stdout.readline())[0]
            sockets = psutil.Process(server.pid).net_connections()
            [address] = [one.laddr for one in sockets if one.status == "LISTEN"]
            assert address.ip == "127.0.0.1"
            yield link, address.port
        finally:
            server.kill()


@pytest.mark.slow
def test_a_killed_server_loses_nothing(tiny, browser):
    hand_in(tiny, {"a": "One", "b": "Two", "c": "Three"})
    with marking_command(tiny) as (link, port):
        page = first_question(browser, link)
        press(page, "f", "Enter")
        expect(page.locator("#left")).to_have_text("2 left")
    press(page, "1", "c", *"Kept", "Control+Enter")
    expect(page.locator("#notice")).to_contain_text("Not saved yet")
    page.keyboard.type("0\n")
    assert sorted(column(tiny).values()) == ["", "", "6"]
    with marking_command(tiny, port):
        expect(page.locator("#left")).to_have_text("1 left")
        expect(page.locator("#notice")).to_be_hidden()

        def lose_the_reply(route):
            route.fetch()
            route.abort()

        page.route("**/save", lose_the_reply, times=1)
        press(page, "0", "Enter")
        expect(page.locator("#done")).to_be_visible()
    totals = column(tiny)
    assert sorted(totals.values()) == ["4", "5", "6"]
    tiny.cli("feedback", LAB)
    assert ["Kept" in tiny.page(name) for name in totals] == [t == "5" for t in totals.values()]
