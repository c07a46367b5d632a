"""Other people's CEA-608 decoders, from SCC to SubRip."""

import html
import re
import subprocess

from ttconv.scc.reader import to_model
from ttconv.srt.writer import from_model


def by_ffmpeg(scc):
    command = "ffmpeg -v error -f scc -i - -f srt -".split()
    return subprocess.run(command, input=scc, capture_output=True, encoding="utf-8", check=True).stdout


def by_ttconv(scc):
    return from_model(to_model(scc))


def cues_in(srt):
    """The rows of each."""
    plain = html.unescape(re.sub(r"<.*?>|\{\\an\d\}", "", srt)).replace("’", "'")
    return [[row.strip() for row in cue.splitlines()[2:]] for cue in plain.strip().split("\n\n")]
