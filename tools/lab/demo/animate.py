"""python -m tools.lab.demo.animate docs/room.gif: the demo, drawn by the code that draws for the devices."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from luma.core.device import dummy
from PIL import Image, ImageDraw, ImageOps

from daemon.asr.timing import RATE, WINDOW
from daemon.config import Config
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.recogniser.loop import peak_db
from daemon.room.room import Room
from hw.audio.recording import Recording
from hw.device import Control
from hw.panel.board import BoardSettings
from hw.panel.light import COLOURS, Blinker, Colour
from hw.panel.status_picture import draw_status
from hw.video import typeface
from hw.video.band import Look, Painter
from hw.video.burn_in import BurnInSettings
from hw.views import View
from tools.cli.commands.demo import CONSULTATION
from tools.cli.options import ready_models

SIZE, PICTURE = (880, 350), (560, 316)
SKIPPED_S = 4, 20  # from after the greeting to the diagnosis
PAUSED_FRAMES, LAST_FRAMES = 15, 30


def views(look: BurnInSettings) -> Iterator[tuple[float, View]]:
    sound = np.concatenate(list(Recording(CONSULTATION).blocks()))
    windows = sound[: len(sound) - len(sound) % WINDOW].reshape(-1, WINDOW, 2)
    hiss = np.random.default_rng(0).normal(0, 1e-3, (LAST_FRAMES, WINDOW, 2)) * [1, 0]
    pipeline = ready_models(None).pipeline()
    devices = look, BoardSettings(port="never opened")
    room = Room(Config(), devices, now=0.0)
    for n, window in enumerate([*hiss[:PAUSED_FRAMES], *windows, *hiss]):
        now = n * WINDOW / RATE
        if n == PAUSED_FRAMES:
            room.press(Control.PAUSE, None, now)
        events = tuple(pipeline.feed(window)) if n >= PAUSED_FRAMES else ()
        room.on_update(
            RecogniserUpdate(
                room.recogniser_control.stream, now, pipeline.speaker, peak_db(window[:, 0]), events
            ),
            now,
        )
        view = room.views(dict.fromkeys(devices, ""), now)[look]
        if not SKIPPED_S[0] <= (n - PAUSED_FRAMES) * WINDOW / RATE < SKIPPED_S[1]:
            yield now, view


def camera_picture() -> Image.Image:
    picture = Image.new("RGB", (1600, 900), "#9db8c4")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((740, 560, 860, 640), "#b8845e")
    draw.rounded_rectangle((440, 620, 1160, 1100), 190, "#f2f2f2")
    draw.ellipse((630, 160, 970, 480), "#40302a")
    draw.ellipse((650, 220, 950, 590), "#c8946e")
    for x in (735, 865):
        draw.ellipse((x - 14, 370, x + 14, 398), "#40302a")
    draw.arc((735, 440, 865, 520), 20, 160, "#7a3b34", 12)
    return picture.resize(PICTURE, Image.Resampling.LANCZOS)


def frame(view: View, light: Colour, picture: Image.Image, look: Look) -> Image.Image:
    image = Image.new("RGB", SIZE, "#22262b")
    image.paste(Painter(look, PICTURE).paint(view.frame, picture.copy()), (8, 28))
    display = dummy(128, 64, mode="1")
    draw_status(display, view.status)
    panel = ImageOps.colorize(display.image.convert("L"), "black", "#aee6ff")
    image.paste(ImageOps.expand(ImageOps.scale(panel, 2, Image.Resampling.NEAREST), 12, "black"), (588, 28))
    draw = ImageDraw.Draw(image)
    draw.ellipse((673, 230, 783, 340), light, "#666666", 4)
    labels = {
        "The patient's picture": (8, 6),
        "The doctor's display": (588, 6),
        "The speech-rate light": (588, 204),
    }
    for label, place in labels.items():
        draw.text(place, label, "#dddddd", typeface.load(look.font, 15))
    return image


def animate(output: Path) -> None:
    look, picture, blinker = BurnInSettings(), camera_picture(), Blinker(COLOURS)
    first, *rest = (
        frame(view, blinker.look(view.signal, now)[0], picture, look) for now, view in views(look)
    )
    first.save(output, save_all=True, append_images=rest, duration=1000 * WINDOW // RATE, loop=0)


if __name__ == "__main__":
    typer.run(animate)
