"""Runs every test of an installation, in an order in which a cause comes before its effects."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path

from daemon.common.errors import REFUSALS, ConfigError
from daemon.config import Config, load_config
from daemon.protocol.control import BoxStatus, ControlClient, ControlRequest
from daemon.protocol.health import NOT_LISTENING
from daemon.room.archive.file_format import folder_to_read
from daemon.room.main import require_pause_button
from daemon.settings import CaptureSettings
from hw.errors import DeviceError
from models.acoustic.store import ModelStore
from models.clinic.folder import ClinicFolder
from tools.cli.page_setup.certificates import RENEW_WITHIN, fault_of, read_chain, time_left
from tools.cli.page_setup.installed import NO_DISPLAY, has_display
from tools.cli.technician import host
from tools.cli.technician.dialogue import FAR, NEAR, Dialogue
from tools.cli.technician.discovery import Machine
from tools.cli.technician.encryption import check_encryption
from tools.cli.technician.findings import Finding, Verdict, failed, passed, skipped
from tools.cli.technician.questions import has_hold_button
from tools.cli.technician.recognition import MODEL, PROCESSOR, check_recognition
from tools.cli.technician.recording import record_inputs
from tools.cli.technician.running_box import (
    CAPTION,
    LIGHT,
    NO_BOX,
    box_in_test_mode,
    check_caption,
    check_devices,
    check_light,
)
from tools.cli.technician.signal_analysis import channels_of
from tools.cli.technician.sound import SOUND_TESTS, check_sound

CONFIG, CARD, SERVICE = "config", "sound card", "service"
AS_ASKED = "as asked"

CERTIFICATE, PAIRING = "certificate", "pairing"
RENEW = "Run telecaption page enable again"


class CheckPart(StrEnum):
    """The tests that `--skip` can name."""

    SOUND = "sound"
    LIGHT = "light"
    CAPTION = "caption"
    MODEL = "model"
    PROCESSOR = "processor"


@dataclass(frozen=True)
class Inspection:
    config_file: Path
    control: Path
    store: ModelStore
    clinic: ClinicFolder
    user: str
    root: Path
    seconds: int
    skip: Collection[CheckPart]
    dialogue: Dialogue

    def findings(self) -> Iterator[Finding]:
        with box_in_test_mode(self.control) as running:
            box, before = running or (None, None)
            causes = []
            for finding in self._check_parts(box):
                if finding.has_failed and finding.test in (CONFIG, host.PERMISSIONS, CARD, MODEL):
                    causes.append(finding.test)
                yield finding
        yield self._service(before, causes)

    def _check_parts(self, box: ControlClient | None) -> Iterator[Finding]:
        config = None
        try:
            config = load_config(self.config_file)
            require_pause_button(config)
            yield passed(CONFIG, str(self.config_file))
        except ConfigError as error:
            yield failed(CONFIG, str(error))
        except OSError as error:
            yield failed(CONFIG, f"{self.config_file}: {error.strerror}. Run setup")
        wanted = host.needs(config or Config(), Machine(self.root), self.store, self.clinic)
        permissions, denied = host.check_permissions(self.user, {self.config_file: host.READ} | wanted)
        yield permissions
        yield host.check_swap(self.root)
        if config and config.transcripts.allowed:
            yield check_encryption(self.root, folder_to_read(self.root))
        if config:
            yield from self._check_room(config, box, denied)
        else:
            yield skipped("sound, devices, light and caption", f'"{CONFIG}" must pass first')
        if CheckPart.MODEL in self.skip:
            yield from (skipped(test, AS_ASKED) for test in (MODEL, PROCESSOR))
        else:
            timed = CheckPart.PROCESSOR not in self.skip
            yield from check_recognition(self.store, self.clinic, self.root, timed=timed)

    def _check_room(self, config: Config, box: ControlClient | None, denied: list[Path]) -> Iterator[Finding]:
        yield from self._check_sound(config.capture)
        devices = list(check_devices(config, box.ask(ControlRequest("status")) if box else None, denied))
        yield from devices
        if (config.board or config.keypad) and not has_hold_button(config):
            yield skipped("hold button", "the config has none. Setup adds one, with --hold-pin or --hold-key")
        yield from check_pages(config)
        down = [
            settings
            for (_, settings), finding in zip(config.devices(), devices, strict=True)
            if finding.verdict is not Verdict.PASSED
        ]
        lights = [*config.tower_light, *config.board]
        outputs = [settings for _, settings in config.devices() if settings.layout()]
        for test, check, needed in ((LIGHT, check_light, lights), (CAPTION, check_caption, outputs)):
            if test in self.skip or box is None:
                yield skipped(test, AS_ASKED if box else NO_BOX)
            elif needed and all(each in down for each in needed):
                yield skipped(test, "its device must pass first")
            else:
                yield check(box, config, self.dialogue)

    def _check_sound(self, capture: CaptureSettings) -> list[Finding]:
        if CheckPart.SOUND in self.skip:
            return [skipped(test, AS_ASKED) for test in (CARD, *SOUND_TESTS)]
        takes = []
        try:
            for turn in (NEAR, FAR):
                self.dialogue.prepare(turn, self.seconds)
                takes.append(
                    record_inputs(capture, self.seconds, partial(self.dialogue.cue, turn, self.seconds))
                )
        except DeviceError as error:
            rest = [skipped(test, f'"{CARD}" must pass first') for test in SOUND_TESTS]
            return [failed(CARD, f"{error}. Check its cable, or run setup again"), *rest]
        lapel, line = channels_of(*takes)
        return [passed(CARD, capture.device), *check_sound(lapel, line, capture)]

    def _service(self, status: BoxStatus | None, causes: list[str]) -> Finding:
        if status is None:
            return failed(
                SERVICE, f"no box answers at {self.control}. Run systemctl restart telecaption-room"
            )
        if status.fault not in NOT_LISTENING:
            return passed(SERVICE, "the room and recognition are running")
        if causes:
            return skipped(SERVICE, f'"{causes[0]}" must pass first')
        return failed(
            SERVICE, f"{status.fault}. Run systemctl restart telecaption, and see journalctl -u telecaption"
        )


def check_pages(config: Config) -> Iterator[Finding]:
    if config.page and not has_display(config):
        yield failed(PAIRING, NO_DISPLAY)
    for page in config.page:
        if page.certificate is None:
            continue
        try:
            certificate = read_chain(page.certificate)[0]
        except REFUSALS:
            yield failed(CERTIFICATE, f"{page.certificate} cannot be read as a certificate. {RENEW}")
            continue
        lasts = f"it lasts until {certificate.not_valid_after_utc:%Y-%m-%d}"
        if fault := fault_of(certificate, page.address, page.host_names):
            yield failed(CERTIFICATE, f"it {fault}. {RENEW}")
        elif time_left(certificate) <= RENEW_WITHIN:
            yield Finding(Verdict.WARNING, CERTIFICATE, f"{lasts}. {RENEW}")
        else:
            yield passed(CERTIFICATE, lasts)
