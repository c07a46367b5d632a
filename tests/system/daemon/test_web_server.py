import asyncio
import json
import re
import select
import socket
import stat
import subprocess
import sys
from contextlib import redirect_stderr
from dataclasses import replace
from functools import wraps
from io import StringIO
from queue import SimpleQueue
from types import SimpleNamespace
from unittest import TestCase

import aiohttp
import pytest

from daemon.common.errors import ConfigError
from daemon.common.systemd import log
from daemon.config import Config, load_config
from daemon.protocol.commands import Hold, Relearn, Replace, Say, Send, SetHold, Withdraw
from daemon.room.main import room_in_this_process
from daemon.room.visit.utterance import caption_of
from daemon.room.visit.view import PatientOutput
from daemon.room.web import connections, page_socket
from daemon.room.web.page_socket import PAIRING
from daemon.room.web.server import PageServer
from daemon.room.web.site import MOST_PAGES
from hw.device import DeviceSettings, Wait
from hw.errors import DeviceError
from hw.views import CaptionFrame, Row, Status
from models.clinic.knowledge import Knowledge
from models.language.classes import WordClass
from tests.support import PROJECT
from tests.support.serving import Served, answer_to, close_code, log_of, next_of, refusal_of, view_of

PAIRED = "A browser was paired with the doctor's page"


@pytest.fixture
def page(tmp_path):
    served = Served(tmp_path / "state")
    yield served
    served.device.close()


def with_a_loop(test):
    """It also checks that nothing which was sent has reached a log."""

    @wraps(test)
    def run(**fixtures):
        with redirect_stderr(StringIO()) as printed, TestCase().assertLogs() as logged:
            log.warning(PAIRED)  # or a test that logs nothing would fail
            asyncio.run(test(**fixtures))
        assert {*printed.getvalue().splitlines(), *(each.getMessage() for each in logged.records)} == {PAIRED}

    return run


async def refusal_of_socket(browser, **how):
    with pytest.raises(aiohttp.WSServerHandshakeError) as refused:
        await browser.ws_connect("/live", **how)
    return refused.value.status


@with_a_loop
async def test_a_browser_gets_nothing_until_it_is_paired_and_after_it_is_unpaired(page):
    async with page.browser() as browser:
        assert (await browser.get("/paired")).status == await refusal_of_socket(browser) == 401
        assert (await browser.post("/pair", json={"code": "", "name": "x"})).status == 403
        [cookie] = (await page.pair(browser)).cookies.values()
        assert (cookie["httponly"], cookie["secure"], cookie["samesite"]) == (True, True, "Strict")
        assert page.code == ""
        stored = page.settings.state / "pairings.json"
        assert stat.S_IMODE(stored.stat().st_mode) == 0o600
        assert cookie.value not in stored.read_text()
        page.device.close()
        page.open()
        async with browser.ws_connect("/live") as live:
            assert (await next_of(live, "view"))["log"]["blocks"][0]["words"][1]["text"] == "14 mg"
            await browser.post("/unpair")
            assert await close_code(live) == 4401
        assert (
            await browser.get("/paired", headers={"Cookie": f"{cookie.key}={cookie.value}"})
        ).status == 401


@with_a_loop
async def test_another_host_or_origin_is_refused_even_when_paired(page):
    async with page.browser() as browser:
        await page.pair(browser)
        named = f"room3.example:{page.settings.port}"
        for host, status in ((named, 204), (named.replace("3.", "4."), 403)):
            headers = {"Host": host, "Origin": f"https://{host}"}
            assert (await browser.get("/paired", headers=headers)).status == status
        for origin in ("https://other.example", "null", page.settings.path.replace("https", "http")):
            assert (await browser.post("/unpair", headers={"Origin": origin})).status == 403
            assert await refusal_of_socket(browser, origin=origin) == 403
        del browser.headers["Origin"]
        assert (await browser.post("/code")).status == await refusal_of_socket(browser) == 403
        assert (await browser.get("/paired")).status == 204


@with_a_loop
async def test_every_answer_forbids_storing_and_framing_and_an_error_is_a_sentence(page):
    async with page.browser() as browser:
        errors = [await browser.get(path) for path in ("/paired", "/settings.py", "/code")]
        errors += [await browser.post("/pair", data=body) for body in (b"\xff", b"[]", b" " * 20_000)]
        assert [each.status for each in errors] == [401, 404, 405, 400, 400, 413]
        for answer in errors:
            assert (await answer.json())["error"].endswith(".")
        for answer in [*errors, await browser.post("/code")]:
            assert answer.headers["Cache-Control"] == "no-store"
            assert answer.headers["Referrer-Policy"] == "no-referrer"
            assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


@with_a_loop
async def test_each_file_that_the_page_names_is_served(page):
    async with page.browser() as browser:
        wanted = ["/"]
        for path in wanted:
            answer = await browser.get(path)
            assert answer.status == 200
            named = re.findall(r"""["'][./]*(\w+\.(?:js|css))["']""", await answer.text())
            wanted += {f"/{name}" for name in named} - set(wanted)
    assert {"/page.js", "/page.css"} <= set(wanted)


@with_a_loop
async def test_a_page_gets_the_current_view_and_nothing_meant_for_the_display(page):
    view = replace(
        view_of(log_of("Hello")),
        status=Status(caption="only for the display"),
        outputs=(PatientOutput("screen", CaptionFrame((Row(1, "Hello"),), ("40 mg",)), str, works=True),),
    )
    page.device.update(view)
    async with page.live() as live:
        message = await next_of(live, "view")
        assert message["outputs"] == [
            {
                "name": "screen",
                "works": True,
                "rows": [{"parts": [["Hello", False]], "is_notice": False}],
                "pinned": ["40 mg"],
            }
        ]
        assert not any(text in json.dumps(message) for text in ("Take", "only for"))
        assert await next_of(live, "view") == message  # with no change


@with_a_loop
async def test_edits_reach_the_room_and_bad_ones_do_not(page):
    [utterance] = page.scene.log.utterances
    take, dose, daily, stop = (word.id for word in utterance.words)
    good = {
        Replace(dose, " 40 "): page.asking("replace", word=dose, text=" 40 "),
        Replace(daily, ""): page.asking("replace", word=daily, text=""),
        Say("<b>no</b>\r\nfood"): page.asking("say", text="<b>no</b>\r\nfood"),
        Send(stop): page.asking("send", through_word=stop),
        Withdraw(utterance.id): page.asking("withdraw", utterance=utterance.id),
        SetHold(Hold.ALL): page.asking("hold", hold="all"),
    }
    bad = [
        (page.asking("say", visit=1, text="Stop"), "earlier visit"),
        (page.asking("say", text="a" * 201), "at most 200"),
        (page.asking("say", text=" "), "Type something"),
        (page.asking("say", text="a\x01b"), "control character"),
        (page.asking("say", text="\ud800"), "not understand"),
        (page.asking("say", text="a", unknown=1), "not understand"),
        (page.asking("replace", word=take, text="a"), "changed since"),
        (page.asking("say", text="a") | {"at": 1.0}, "too long to reach"),
        (page.asking("replace", word=99, text="a"), "no longer"),
        (page.asking("replace", word=True, text="a"), "not understand"),
        (page.asking("withdraw", utterance=7), "no longer"),
        (page.asking("hold", hold="some"), "not understand"),
        ("[" * 5000, "not understand"),
    ]
    async with page.live() as live:
        for message in good.values():
            assert await refusal_of(live, message | {"seen": page.asking("")["seen"]}) is None
        for message, reason in bad:
            assert reason in await refusal_of(live, message)
        await live.send_str("a" * 20_000)
        assert await close_code(live) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG
    assert page.requests == list(good)
    assert [caption_of(each.words) for each in page.scene.log.utterances] == [
        "Take 40\xa0mg.",
        "<b>no</b> food",
    ]


@with_a_loop
async def test_a_new_word_is_offered_and_stored_only_on_request(page, clinic):
    async with page.live() as live:
        await live.send_json(page.asking("say", text="Don't gargle forty 5mg metoprolol tablets"))
        offer = await answer_to(live, page.asking("say", text="It is Zorvex."))
        assert offer == {"type": "offer", "text": "Zorvex", "word_class": ""}
        for text, kind in (("water", "name"), ("Zorvex Quillix", "name"), ("Zorvex", "number")):
            assert (await answer_to(live, page.asking("learn", text=text, **{"class": kind})))[
                "type"
            ] == "refused"
        assert not clinic.words.exists()
        done = await answer_to(live, page.asking("learn", text="Zorvex", **{"class": "name"}))
        assert "stored" in done["message"]
        assert page.requests[-1] == Relearn()
        offer = await answer_to(live, page.asking("say", text="Zorvex or Quillix"))
        assert offer["text"] == "Quillix"
    assert Knowledge.of(clinic).terms["zorvex"].word_class is WordClass.NAME


@with_a_loop
async def test_each_new_word_of_a_correction_is_offered_with_medicines_first_and_no_patients_name(
    page, clinic
):
    word = page.scene.id_of("daily")
    async with page.live() as live:
        await live.send_json(
            page.asking("replace", word=word, text="Mrs Zbyszko, Quillix or co-amoxiclav or warfarin")
        )
        offers = [await next_of(live, "offer") for _ in range(3)]
        await answer_to(live, page.asking("learn", text="warfarin", **{"class": "medicine"}))
    assert [(each["text"], each["word_class"]) for each in offers] == [
        ("co-amoxiclav", "medicine"),
        ("warfarin", "medicine"),
        ("Quillix", ""),
    ]
    assert "warfarin" in clinic.words.read_text()


@pytest.mark.parametrize("word", ["José", "PHQ-9", "zorbimab-lbkz"])
@with_a_loop
async def test_a_word_is_offered_and_stored_as_typed(page, clinic, word):
    async with page.live() as live:
        offer = await answer_to(live, page.asking("say", text=f"Take 20mg, then ask about {word}."))
        assert offer == {"type": "offer", "text": word, "word_class": ""}
        await answer_to(live, page.asking("learn", text=word, **{"class": "name"}))
    assert word in {term.written for term in Knowledge.of(clinic).terms.values()}


@with_a_loop
async def test_a_page_that_sends_too_much_is_closed(page):
    async with page.live() as hasty, page.live() as other:
        for _ in range(3 * page_socket.MOST_MESSAGES):
            await hasty.send_json(page.asking("hold", hold="off"))
        assert await close_code(hasty) == aiohttp.WSCloseCode.POLICY_VIOLATION
        assert len(page.requests) == page_socket.MOST_MESSAGES
        assert await refusal_of(other, page.asking("say", visit=1, text="Stop"))


@with_a_loop
async def test_a_page_that_stops_reading_is_dropped_and_holds_up_no_other(page, monkeypatch):
    monkeypatch.setattr(page_socket, "STALLED_S", 1.0)
    async with page.live() as _stalled, page.live() as other:
        for n in range(2, 300):
            page.device.update(view_of(visit_log := log_of(f"{'word' * 100} " * 300)))
            while (await next_of(other, "view"))["log"]["seen"]["visit"] != visit_log.visit:
                pass
            if n > 2 and len(page.device._latest.watchers) == 1:
                return
    pytest.fail("the stalled page was kept")


@with_a_loop
async def test_pages_and_silent_connections_are_bounded(page, monkeypatch):
    async with page.browser() as browser:
        await page.pair(browser)
        pages = [await browser.ws_connect("/live") for _ in range(MOST_PAGES)]
        assert await refusal_of_socket(browser) == 503
        where, other = ("127.0.0.1", page.settings.port), ("127.0.0.2", 0)
        monkeypatch.setattr(connections, "REQUEST_S", 3.0)
        silent = [socket.create_connection(where, 20, other) for _ in range(connections.MOST_AN_ADDRESS + 1)]
        assert silent.pop().recv(1) == b""
        assert select.select(silent, [], [], 0)[0] == []
        assert (await browser.get("/paired")).status == 204
        assert [each.recv(1) for each in silent] == [b""] * connections.MOST_AN_ADDRESS
        assert await refusal_of(pages[0], page.asking("say", visit=1, text="Stop"))


@with_a_loop
async def test_closing_ends_the_sockets_and_takes_the_code_off_the_display(page):
    async with page.live() as live, page.browser() as browser:
        await browser.post("/code")
        assert page.code
        page.device.close()
        page.device._thread.join()
        assert await close_code(live) not in (None, 4401)
        assert page.code == ""


@with_a_loop
async def test_in_a_real_room_the_code_is_on_the_display_and_never_on_a_page(page):
    messages = SimpleQueue()

    class Display(DeviceSettings):
        @property
        def path(self):
            return "display"

        def open(self, report):
            return SimpleNamespace(update=lambda view: messages.put(view.status.message) or Wait(), close=int)

    async def new_code(browser, old=""):
        assert (await browser.post("/code")).status == 204
        while not (found := re.search(r"\d{6}", messages.get(timeout=20))) or found[0] == old:
            pass
        return found[0]

    page.device.close()
    with room_in_this_process(Config(page=page.settings).starting_live(), [("display", Display())]):
        async with page.browser() as browser:
            await page.until_it_listens()
            first = await new_code(browser)
            await browser.post("/pair", json={"code": first, "name": "Tablet"})
            async with browser.ws_connect("/live") as live:
                assert first not in json.dumps(await next_of(live, "view"))
                await new_code(browser, first)
                seen = [(await next_of(live, "view"))["status"]["message"] for _ in range(2)]
    assert PAIRING in seen


def test_a_port_that_cannot_be_had_yet_is_a_device_fault(page):
    with pytest.raises(DeviceError, match="cannot listen: Address already in use"):
        PageServer(page.settings, page.submit)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ('address = "192.0.2.1"', "needs a certificate"),
        ('address = "0.0.0.0"', "name one address"),
        ('address = "localhost"', "not an IP address"),
        ("[[page]]\nport = 9000", "more than one"),
        ('certificate = "/a.pem"', "both certificate and key"),
        ('host_names = "a; script-src *"', "not a host name"),
    ],
)
def test_an_unsafe_section_is_refused(tmp_path, keys, reason):
    (tmp_path / "config.toml").write_text(f"[[page]]\n{keys}")
    with pytest.raises(ConfigError, match=reason):
        load_config(tmp_path / "config.toml")


def test_a_room_with_no_page_does_without_aiohttp():
    program = "import sys, tools.cli.commands.room; sys.exit('aiohttp' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=PROJECT, check=True)
