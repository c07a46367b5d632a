"""The program that reads one ALSA device for hw/audio/sound_card.py, and opens it again whenever it fails.

It is a process because pyalsaaudio holds the interpreter's lock while it opens or closes a device, which
can take half a minute. It imports little, so that it starts at once.
"""

import ctypes
import os
import select
import signal
import socket
import struct
import sys
import time
from contextlib import closing

import alsaaudio

WANTED_RATE = 48_000  # most cards' native rate; asking for less would bring in ALSA's crude resampler
BUFFER_S = 1.0
PR_SET_DUMPABLE = 4
RETRY_S = 0.25
MOST_OPENS = 10_000  # each failed open leaks a few bytes, so the program restarts after this many
LONGEST_START_S, LONGEST_SILENCE_S = 2.5, 0.9

OPENED, SOUND, SOUND_AFTER_LOSS, FAILED = range(4)
HEADER = struct.Struct("<Bd")  # a message's kind, and the time of its last frame


def now() -> float:
    """A clock that is the same in every process, and is never slewed."""
    return time.clock_gettime(time.CLOCK_MONOTONIC_RAW)


def send(link: socket.socket, kind: int, body: bytes, at: float = 0.0) -> bool:
    """False if the socket was full. Sound is dropped then, since waiting would blur its timestamps."""
    flags = 0 if kind in (OPENED, FAILED) else socket.MSG_DONTWAIT
    try:
        link.send(HEADER.pack(kind, at) + body, flags)
    except BlockingIOError:
        return False
    return True


def open_capture(device: str, channels: int, period_s: float, rate: int = WANTED_RATE) -> alsaaudio.PCM:
    pcm = alsaaudio.PCM(
        alsaaudio.PCM_CAPTURE,
        alsaaudio.PCM_NONBLOCK,
        device=device,
        rate=rate,
        channels=channels,
        format=alsaaudio.PCM_FORMAT_S16_LE,
        periodsize=round(period_s * rate),
        periods=round(BUFFER_S / period_s),
    )
    if rate == WANTED_RATE and (given := pcm.info()["rate"]) != rate:  # the period was sized for another rate
        pcm.close()
        return open_capture(device, channels, period_s, given)
    return pcm


def relay(pcm: alsaaudio.PCM, link: socket.socket) -> None:
    """Sends blocks until the card or this process stalls, since what follows a stall may be stale."""
    given = pcm.info()  # ALSA grants what it can, not what was asked, and does not say so
    send(link, OPENED, f"{given['rate']} {given['channels']} {given['format_name']}".encode())
    deadline, is_whole = now() + LONGEST_START_S, True
    while True:
        frames, data = pcm.read()
        waiting, read_at = max(0, pcm.avail()), now()
        if read_at > deadline:
            return
        if frames > 0:
            deadline = read_at + LONGEST_SILENCE_S
            ended_at = read_at - waiting / given["rate"]
            is_whole = send(link, SOUND if is_whole else SOUND_AFTER_LOSS, data, ended_at)
        if frames < 0:
            is_whole = False
        elif not frames or waiting < given["period_size"]:
            wait_for_sound(pcm)


def wait_for_sound(pcm: alsaaudio.PCM) -> None:
    descriptors, poller = pcm.polldescriptors(), select.poll()
    for descriptor, mask in descriptors:
        poller.register(descriptor, mask)
    ready = dict(poller.poll(200))
    pcm.polldescriptors_revents([(each, ready.get(each, 0)) for each, _ in descriptors])


def serve(device: str, channels: int, period_s: float, link: socket.socket) -> None:
    """Raises when the link's other end is closed, which ends the program."""
    for _ in range(MOST_OPENS):
        try:
            pcm = open_capture(device, channels, period_s)
        except alsaaudio.ALSAAudioError as error:
            cards = ", ".join(f"hw:CARD={card},DEV=0" for card in alsaaudio.cards())
            choice = f"the device can be {cards}" if cards else "this machine has no sound card"
            send(link, FAILED, f"cannot capture from ALSA: {error}; {choice}".encode())
        else:
            with closing(pcm):
                try:
                    relay(pcm, link)
                except alsaaudio.ALSAAudioError as error:
                    send(link, FAILED, f"{device} failed, or was unplugged: {error}".encode())
        time.sleep(RETRY_S)


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, *[ctypes.c_ulong(0)] * 4)  # no core dump may hold speech
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # systemd sends it to the whole service; it is no fault
    with socket.socket(fileno=0) as standard_input:
        serve(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), standard_input)
        os.execv(sys.executable, sys.orig_argv)
