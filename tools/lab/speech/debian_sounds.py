"""Real voices and noises from Debian's packages, for training and for trials."""

import gzip
import re
import subprocess
from pathlib import Path

import numpy as np

from daemon.asr.timing import RATE
from models.files import ModelError

PROMPTS, STAMPS = Path("/usr/share/asterisk/sounds"), Path("/usr/share/tuxpaint/stamps")
NOT_SPEECH = re.compile(r"beep|tone|silence|monkeys|moh|confbridge-(join|leave)$")
NOISY_STAMPS = ("animals", "food", "hobbies", "household", "naturalforces", "symbols/faces", "vehicles")
SAMPLES_A_BYTE = 2  # of G.722


def prompts(language: str, shortest_s: float = 0.0, longest_s: float = 8.0) -> list[Path]:
    """A telephone system's prompts, by one speaker for each language."""
    files = _installed(PROMPTS / language, "*.g722", f"asterisk-core-sounds-{language}, with its -g722")
    return [
        path
        for path in files
        if shortest_s <= path.stat().st_size * SAMPLES_A_BYTE / RATE <= longest_s
        and not NOT_SPEECH.search(str(path.relative_to(PROMPTS).with_suffix("")))
    ]


def texts_of_prompts(language: str) -> dict[Path, str]:
    package = f"asterisk-core-sounds-{language}"
    [listing] = _installed(Path("/usr/share/doc", package), "core*.gz", package)
    rows = re.findall(r"(?m)^([\w/-]+): +(.+)$", gzip.decompress(listing.read_bytes()).decode())
    return {PROMPTS / language / f"{name}.g722": text for name, text in rows}


def english_prompts(longest_s: float) -> dict[Path, str]:
    texts = texts_of_prompts("en")
    return {path: texts[path] for path in prompts("en", 0, longest_s) if path in texts}


def picture_names(language: str) -> list[Path]:
    """A drawing program's volunteers say the names of its pictures."""
    return _installed(STAMPS, f"*_desc_{language}.ogg", "tuxpaint-stamps-default")


def picture_noises() -> list[Path]:
    """Animals, tools, music and laughter."""
    found = (_installed(STAMPS / folder, "*.ogg", "tuxpaint-stamps-default") for folder in NOISY_STAMPS)
    return [path for paths in found for path in paths if "_desc" not in path.name]


def read(path: Path) -> np.ndarray:
    command = ["ffmpeg", "-v", "error", "-i", str(path), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    return np.frombuffer(subprocess.check_output(command, stdin=subprocess.DEVNULL), np.float32)


def _installed(folder: Path, pattern: str, package: str) -> list[Path]:
    if not (files := sorted(folder.rglob(pattern))):
        raise ModelError(f"this needs Debian's package {package}")
    return files
