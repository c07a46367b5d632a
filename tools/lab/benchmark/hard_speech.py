"""The page's section on accented speakers, and on sentences whose meaning a small slip changes."""

from collections.abc import Callable, Mapping
from pathlib import Path

from tools.lab.benchmark.contenders import Contender, ContenderRole
from tools.lab.benchmark.trial import NoResultError, run_trial
from tools.lab.measure import yardstick
from tools.lab.measure.yardstick import SHARED, Staged
from tools.lab.speech.clips import on_lapel

COMPARED = ContenderRole.TELECAPTION, ContenderRole.WHISPER_SMALL
HEADING = """## Accents and traps

`accents/dev` is 240 everyday sentences from 12 adults whose first language is Mandarin, with noise 25 dB
down. `traps` is 114 synthetic sentences whose meaning a pause, a comma or a zero changes, staged as
`office`. Whisper gets one sentence at a time. Telecaption's adapter has learned from other speakers of the
first corpus, and from other sentences in the voices of the second. Whisper has seen neither, and marks no
doubts.

| Recogniser | Accents: WER, % | Traps: right | Wrong, with a mark | Harmful | Otherwise wrong |
|---|--:|--:|--:|--:|--:|"""


def hard_speech_section(
    entered: Mapping[ContenderRole, Contender], folder: Path, say: Callable[[str], None]
) -> str:
    traps = [yardstick.stage("office", each, folder) for each in sorted(SHARED.glob("corpus/traps/*.mp3"))]
    accents = []
    for recording in sorted(SHARED.glob("corpus/accents/dev/*.mp3")):
        accents.append(folder / f"{recording.stem}.wav")
        on_lapel(Staged.read(recording)).write(accents[-1])
    rows = []
    for part in (each for each in COMPARED if each in entered):
        say(f"Accents and traps, {entered[part].name}")
        try:
            for wav in (*accents, *traps):
                run_trial(entered[part].caption, wav, wav.with_suffix(f".{part}"))
        except NoResultError as error:
            say(f"{entered[part].name} has no result: {error}")
            continue
        _, counts = yardstick.score_traps(traps, f".{part}")
        cells = [f"{yardstick.score(accents, f'.{part}')['wer']:.1f}"]
        cells += [str(counts[each]) for each in ("right", "marked", "harmful", "other")]
        rows.append(f"| {entered[part].name} | {' | '.join(cells)} |")
    return "\n".join([HEADING, *rows])
