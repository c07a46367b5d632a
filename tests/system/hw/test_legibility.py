"""Whether a dose can still be read after a poor call has shrunk and coded the picture."""

import re
import subprocess

import pytest
from PIL import Image

from hw.video.band import Look, Painter
from hw.views import CaptionFrame, Rating, Row
from tests.support import needs_shared
from tools.lab.measure.yardstick import SHARED

DOSE = r"\d[\d.,]* (?:mg|mL|micrograms|units|puffs)\b"
SIZE = 1280, 720
FRAMES_EACH, READ_AT = 30, 15  # a new sentence each second, read half a second after it appears
ENCODER = "-c:v libx264 -threads 1 -b:v 150k -maxrate 150k -bufsize 150k"  # with x264's default preset
BUSY = "testsrc2=s=1280x720:r=30,scroll=h=0.004:v=0.003,noise=alls=30:allf=t"


def phrases(sentence):
    return tuple(re.findall(rf"{DOSE}\S*|\S+", sentence))


def as_rows(sentence, look):
    width, lines = look.layout().width, []
    for phrase in phrases(sentence):
        if lines and width(f"{lines[-1]} {phrase}") <= 1:
            lines[-1] += f" {phrase}"
        else:
            lines.append(phrase)
    return CaptionFrame(tuple(Row(n, line) for n, line in enumerate(lines)))


def after_a_poor_call(pages, painter, folder):
    captions = b"".join(painter.paint(page, Image.new("RGBA", SIZE)).tobytes() for page in pages)
    send = f"ffmpeg -v error -f lavfi -i {BUSY} -f rawvideo -pix_fmt rgba -s 1280x720 -r 1 -i -"
    send += f" -t {len(pages)} -filter_complex overlay,scale=426:240 {ENCODER} call.mp4"
    subprocess.run(send.split(), input=captions, cwd=folder, check=True)
    receive = (
        f"ffmpeg -v error -i call.mp4 -vf select=eq(mod(n\\,{FRAMES_EACH})\\,{READ_AT}) -vsync 0 %02d.png"
    )
    subprocess.run(receive.split(), cwd=folder, check=True)
    return [Image.open(path) for path in sorted(folder.glob("??.png"))]


def read_by_tesseract(frame, patch, folder):
    """It is shown where the box is, and the frame is enlarged again, as the patient's screen does."""
    image, left, top = patch
    box = frame.resize(SIZE, Image.Resampling.BICUBIC).crop(
        (left, top, left + image.width, top + image.height)
    )
    box.save(folder / "box.png")
    command = ["tesseract", folder / "box.png", "-", "--psm", "6"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def misread_doses(pages, sentences, look, folder):
    painter = Painter(look, SIZE)
    misread = []
    for sentence, page, frame in zip(
        sentences, pages, after_a_poor_call(pages, painter, folder), strict=True
    ):
        if doses := re.findall(DOSE, sentence):
            [patch] = painter.patches(page)
            read = read_by_tesseract(frame, patch, folder)
            if re.findall(DOSE, read) != doses:
                misread.append((doses, read))
    return misread


@pytest.fixture
def sentences(monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")  # tesseract's threads spin on a busy machine
    lines = (SHARED / "yardstick/written_forms.tsv").read_text().splitlines()[1:]
    return [line.split("\t")[1] for line in lines]


@needs_shared
def test_every_dose_survives_240p_at_150_kbit(sentences, tmp_path):
    assert len(re.findall(DOSE, " ".join(sentences))) >= 11
    pages = [as_rows(sentence, Look()) for sentence in sentences]
    assert misread_doses(pages, sentences, Look(), tmp_path) == []


@needs_shared
def test_a_corrected_dose_survives_too(sentences, tmp_path):
    def corrected(row):
        return Row(row.number, row.text, ratings=(Rating(0, len(row.text), 1.0, is_changed=True),))

    sentences = [each for each in sentences if re.search(DOSE, each)]
    pages = [CaptionFrame(tuple(map(corrected, as_rows(each, Look()).rows))) for each in sentences]
    assert misread_doses(pages, sentences, Look(), tmp_path) == []
