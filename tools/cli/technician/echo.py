"""Tests echo cancellation on the far end's voice, and diagnoses a failure."""

import numpy as np

from daemon.asr.frontend.activity import Activity, SeparatedWindow
from daemon.asr.frontend.echo_reference import PARTITIONS
from daemon.asr.frontend.separation import separator_for
from daemon.asr.frontend.spectra import SLICE
from daemon.asr.timing import RATE, WINDOW
from daemon.settings import Separation
from tools.cli.technician.findings import Finding, failed, passed
from tools.cli.technician.signal_analysis import Channel, ChannelSample

ECHO = "echo"
LEARNING_WINDOWS = 20  # the canceller may adapt for so long after the far end's first word
MOST_LEAKED = 0.05  # the share of windows that may be taken for the doctor
LEAST_CANCELLED_DB, HARMLESS_DB = 6, 15  # an echo this far under the doctor needs no cancelling
LATEST_S = PARTITIONS * SLICE / RATE - 0.1  # the filter must also cover the room's reverberation
REVERBERATION_WINDOWS, MOST_STRAY_WINDOWS = 4, 5
LACKING = (
    "the lapel hears a voice that the line does not carry. Tap the line from all that the loudspeaker "
    "plays, both sides if it is stereo, and keep the room quiet while the far end speaks"
)


def check_echo(lapel: Channel, line: Channel, separation: Separation) -> Finding:
    if not lapel.far.has_voice:
        return passed(ECHO, "the lapel does not hear the loudspeaker")
    windows = _separated(lapel, line, separation)
    hears_line = np.array([Activity.FAR in each.activity for each in windows])
    leaks = np.array([Activity.NEAR in each.activity for each in windows])
    learned = min(int(hears_line.argmax()) + LEARNING_WINDOWS, len(windows) // 2)
    left = ChannelSample(np.concatenate([each.sound for each in windows[learned:]])).level
    cancelled = ChannelSample(lapel.far.sound[learned * WINDOW :]).level - left
    is_faint = left < lapel.near.level - HARMLESS_DB
    if leaks[learned:].mean() <= MOST_LEAKED and (cancelled >= LEAST_CANCELLED_DB or is_faint):
        return passed(ECHO, f"turned down by {max(cancelled, 0):.0f} dB, and not taken for the doctor")
    if separation is Separation.ENERGY:
        return failed(ECHO, 'the energy rule takes it for the doctor. Set separation = "echo" in [capture]')
    return failed(ECHO, _cause(lapel.far.delay_after(line.far), leaks, hears_line))


def _separated(lapel: Channel, line: Channel, separation: Separation) -> list[SeparatedWindow]:
    """Separate the far end's turn. The doctor's turn is fed in first, since it sets the thresholds."""
    separator = separator_for(separation)

    def through(*tracks: ChannelSample) -> list[SeparatedWindow]:
        starts = range(0, len(tracks[0].sound) - WINDOW + 1, WINDOW)
        return [separator.separate(*(each.sound[at : at + WINDOW] for each in tracks)) for at in starts]

    through(lapel.near, line.near)
    return through(lapel.far, line.far)


def _cause(delay: float | None, leaks: np.ndarray, hears_line: np.ndarray) -> str:
    if delay is None:
        return LACKING
    if delay < 0:
        return f"the line comes {-delay * 1000:.0f} ms after its own echo. Tap it before whatever delays it"
    if delay > LATEST_S:
        return (
            f"it comes {delay:.1f} s after the line, too late to cancel. "
            "Turn off the television's sound delay, or use a wired loudspeaker"
        )
    reach = np.ones(round(delay * RATE / WINDOW) + REVERBERATION_WINDOWS)
    may_echo = np.convolve(hears_line, reach)[: len(leaks)] > 0
    if (leaks & ~may_echo).sum() > MOST_STRAY_WINDOWS:
        return LACKING
    return (
        "it is too distorted to cancel. Turn the loudspeaker down, turn off its sound effects "
        "and the lapel's noise suppression, and keep the lapel still"
    )
