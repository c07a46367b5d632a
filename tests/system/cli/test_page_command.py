"""`telecaption page`, on a folder laid out as the installer leaves a box."""

import asyncio
import os
import shutil
import ssl
import stat
import subprocess
import tempfile
import zipfile
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path

import pytest
from typer.testing import CliRunner

from daemon.common.errors import ConfigError
from daemon.config import INSTALLED, Config, load_config
from tests.support import PROJECT, assert_refused, telecaption
from tests.support.serving import Served, close_code
from tools.cli.main import app
from tools.cli.page_setup import certificates, network
from tools.cli.page_setup.certificates import Identity
from tools.cli.page_setup.installed import (
    AUTHORITY,
    CERTIFICATE,
    CLINIC,
    DROP_IN,
    KEY,
    STATE,
    UNIT,
    InstalledBox,
)
from tools.cli.technician.findings import Verdict
from tools.cli.technician.inspection import check_pages

SAMPLE = (PROJECT / "systemd/config.toml").read_text()
ENABLE = ("enable", "192.0.2.20", "--client", "192.0.2.31")
SERVICE_ID = 987


@pytest.fixture
def box():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        Path(folder).chmod(0o755)
        box = InstalledBox(Path(folder))
        for each in (UNIT.parent, INSTALLED.parent, CLINIC, STATE):
            box.at(each).mkdir(0o755, parents=True)
        unit = (PROJECT / "systemd" / UNIT.name).read_text()
        box.at(UNIT).write_text(unit.replace("/usr/local/bin/", f"{PROJECT}/systemd/"))
        box.at(INSTALLED).write_text(SAMPLE)
        (box.root / "etc/group").write_text(f"telecaption:x:{SERVICE_ID}:\n")
        yield box


def page(box, *arguments):
    result = CliRunner().invoke(
        app, ["page", *map(str, arguments), "--root", box.root], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.output


def everything(box):
    return {
        path: (path.stat().st_mode, path.stat().st_gid, path.is_file() and path.read_bytes())
        for path in box.root.rglob("*")
    }


def stored(folder, identity):
    folder.mkdir(exist_ok=True)
    (folder / "c.pem").write_bytes(identity.chain_pem)
    (folder / "k.pem").write_bytes(identity.key_pem)
    return "--certificate", folder / "c.pem", "--key", folder / "k.pem"


def test_enable_opens_only_what_is_named_and_disable_undoes_it(box):
    before = everything(box)
    said = page(box, *ENABLE, "--host-name", "Room3.example")
    [settings] = load_config(box.at(INSTALLED)).page
    assert settings.origins == ("https://192.0.2.20:8443", "https://room3.example:8443")
    assert box.at(INSTALLED).read_text().startswith(SAMPLE)
    assert stat.S_IMODE(box.at(KEY).stat().st_mode) == 0o640
    assert box.at(KEY).stat().st_gid == SERVICE_ID or os.geteuid()
    assert box.at(CLINIC).stat().st_mode & stat.S_IWGRP
    assert {"IPAddressAllow=192.0.2.31/32", "SocketBindAllow=ipv4:tcp:8443", "SocketBindDeny=any"} <= set(
        box.at(DROP_IN).read_text().splitlines()
    )
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(box.at(CERTIFICATE), box.at(KEY))
    assert certificates.suits_apple(certificates.read_chain(box.at(CERTIFICATE))[0])
    assert certificates.fingerprint(certificates.read_chain(box.at(AUTHORITY))[0]) in said

    (box.at(STATE) / "pairings.json").write_text("{}")
    page(box, "disable")
    assert load_config(box.at(INSTALLED)).page == ()
    box.at(INSTALLED).write_text(SAMPLE)
    assert everything(box) == before


@pytest.mark.parametrize("where", [ENABLE[1:], ("[2001:db8::5]:9443", "--client", "2001:db8::/64")])
def test_systemd_accepts_the_drop_in_and_scores_it_at_most_2(box, where):
    def analyze(*arguments):
        result = subprocess.run(["systemd-analyze", *arguments, box.at(UNIT)], capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    closed = analyze("security", "--offline=true")
    page(box, "enable", *where)
    analyze("verify", "--recursive-errors=no")
    assert analyze("security", "--offline=true", "--threshold=20") != closed


def test_a_certificate_is_kept_until_the_address_changes_or_it_nears_its_end(box, monkeypatch):
    def after(*arguments):
        page(box, *arguments)
        return box.at(AUTHORITY).read_bytes()

    first = after(*ENABLE)
    assert after(*ENABLE, "--client", "192.0.2.32") == first
    assert after("enable", "127.0.0.1") != first
    monkeypatch.setattr(certificates, "LIFE", timedelta(days=20))
    assert after(*ENABLE) != after(*ENABLE)
    assert len(load_config(box.at(INSTALLED)).page) == 1


def test_the_clinics_certificate_is_taken_only_if_it_fits_and_is_never_replaced_unasked(box, tmp_path):
    identity = Identity.made("192.0.2.99", ["*.clinic.example"])
    given, other = stored(tmp_path, identity), stored(tmp_path / "other", Identity.made("192.0.2.20", []))
    for options, reason in (
        (given, "does not cover 192.0.2.20"),
        ((*given, "--host-name", "a.b.clinic.example"), "does not cover a.b"),
        ((*other[:3], given[3]), "is not the key"),
        ((*given[:3], given[1]), "not a PEM private key"),
        ((given[0], given[3], *given[2:]), "not a PEM certificate"),
    ):
        with pytest.raises(ConfigError, match=reason):
            page(box, *ENABLE, *options)
    page(box, *ENABLE, *given, "--host-name", "room3.clinic.example")
    with pytest.raises(ConfigError, match="the clinic's certificate does not cover"):
        page(box, *ENABLE)
    assert box.at(CERTIFICATE).read_bytes() == identity.chain_pem


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["0.0.0.0"], "name one address"),
        (["room3.example"], "not an IP address"),
        (["192.0.2.20:443"], "from 1024"),
        (["[::1"], "not an IP address"),
        (["192.0.2.20"], "with --client"),
        (["192.0.2.20", "--client", "0.0.0.0/0"], "far more"),
        (["192.0.2.20", "--client", "::1"], "could not reach"),
        (["192.0.2.20", "--client", "any"], "not an address"),
        (["127.0.0.1", "--host-name", "a\nb"], "not a host name"),
        (["127.0.0.1", "--key", "k.pem"], "both"),
    ],
)
def test_a_bad_request_changes_nothing(box, arguments, reason):
    before = everything(box)
    with pytest.raises(ConfigError, match=reason):
        page(box, "enable", *arguments)
    assert everything(box) == before


def test_a_box_with_no_display_is_refused(box):
    box.at(INSTALLED).write_text('[[board]]\nport = "/dev/ttyACM0"\ndisplay = "none"\n')
    assert_refused(telecaption("page", *ENABLE, TELECAPTION_ROOT=str(box.root)), "no display")


@pytest.mark.parametrize(
    ("was_on", "command"), [(False, ENABLE), (True, ("enable", "127.0.0.1")), (True, ("disable",))]
)
def test_a_room_that_does_not_restart_is_put_back_and_restarted_as_it_was(box, monkeypatch, was_on, command):
    if was_on:
        page(box, *ENABLE)
    before, seen = everything(box), []

    def fail(_):
        seen.append(everything(box))
        raise ConfigError("no restart")

    monkeypatch.setattr(InstalledBox, "restart_room", fail)
    with pytest.raises(ConfigError, match="no restart"):
        page(box, *command)
    assert seen[0] != before == seen[1] == everything(box)


@pytest.mark.skipif(not shutil.which("ip"), reason="needs iproute2")
def test_the_subnet_is_the_one_that_the_address_is_on():
    assert network.subnet_of("127.0.0.1") == ip_network("127.0.0.0/8")


def test_revoking_closes_that_page_and_leaves_the_file_to_the_service(box):
    served = Served(box.at(STATE))

    async def visit():
        async with served.live("Lost tablet") as lost, served.live("Desk") as desk:
            if os.geteuid() == 0:
                for path in (box.at(STATE), box.pairings().path):
                    os.chown(path, SERVICE_ID, SERVICE_ID)
            assert page(box, "list") == "Lost tablet\nDesk\n"
            page(box, "revoke", "lost TABLET")
            assert await close_code(lost) == 4401
            assert page(box, "list") == "Desk\n"
            assert box.pairings().path.stat().st_uid == box.at(STATE).stat().st_uid
            with pytest.raises(ConfigError, match="no browser is paired as"):
                page(box, "revoke", "Lost tablet")
            page(box, "revoke", "--all")
            assert await close_code(desk) == 4401

    try:
        asyncio.run(visit())
    finally:
        served.device.close()


def test_locked_pairing_is_told_and_can_be_unlocked(box):
    with box.pairings().changing() as pairings:
        pairings.unused_codes = 10
    assert "locked" in page(box, "list")
    page(box, "unlock")
    assert "locked" not in page(box, "list")


@pytest.mark.parametrize(
    ("days", "verdict"), [(800, Verdict.PASSED), (20, Verdict.WARNING), (0.5, Verdict.FAILED)]
)
def test_check_tells_of_a_certificate_near_its_end(tmp_path, monkeypatch, days, verdict):
    monkeypatch.setattr(certificates, "LIFE", timedelta(days=days))
    _, certificate, _, key = stored(tmp_path, Identity.made("127.0.0.1", []))
    config = Config.model_validate({"oled": {}, "page": {"certificate": certificate, "key": key}})
    assert [each.verdict for each in check_pages(config)] == [verdict]


def test_the_support_bundle_has_no_key_or_pairing(box, tmp_path):
    _, certificate, _, key = stored(tmp_path, Identity.made("127.0.0.1", []))
    with box.pairings().changing() as pairings:
        pairings.names["a1b2c3hash"] = "Lost tablet"
    config = box.at(INSTALLED)
    config.write_text(
        f'[[page]]\ncertificate = "{certificate}"\nkey = "{key}"\nstate_dir = "{box.at(STATE)}"'
    )
    options = ["--config", config, "--control", tmp_path / "none"]
    assert CliRunner().invoke(app, ["support", str(tmp_path / "s.zip"), *options]).exit_code == 0
    with zipfile.ZipFile(tmp_path / "s.zip") as bundle:
        text = "".join(bundle.read(name).decode() for name in bundle.namelist())
    assert str(key) in text
    assert not any(
        secret in text for secret in (key.read_text().splitlines()[1], "a1b2c3hash", "Lost tablet")
    )
