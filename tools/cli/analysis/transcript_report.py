"""The report of `transcribe`: who spoke when, how fast, and what they said."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from daemon.asr.offline.formats import Transcript
from daemon.asr.offline.turns import Turn, clock
from daemon.asr.speech_rate import LONGEST_PAUSE_S
from tools.cli.analysis.report import (
    BLUE,
    GREY,
    ORANGE,
    Block,
    Excerpt,
    Notice,
    Plot,
    Report,
    Section,
    Tiles,
    canvas,
)

COLOURS = {"Doctor": BLUE, "Patient": ORANGE, "Speaker": GREY}
SHORTEST_TURN_S = 3.0  # a shorter turn gives no speaking rate
CAUTION = (
    "A machine wrote this, and it makes mistakes. It doubts the words marked [?]. "
    "Check every dose and drug name against the recording, marked or not."
)


def write_transcript_report(path: Path, transcripts: Mapping[str, Transcript]) -> None:
    sections = [Section(name, _blocks(transcript)) for name, transcript in transcripts.items()]
    length = clock(sum(each.seconds for each in transcripts.values()))
    Report(
        "Transcript", f"{len(sections)} recording{'s' * (len(sections) > 1)}, {length} in all", sections
    ).save(path)


def _blocks(transcript: Transcript) -> list[Block]:
    turns = transcript.turns
    if not turns:
        return ["No speech was found."]
    speakers = {label: own for label in COLOURS if (own := [turn for turn in turns if turn.label == label])}
    tiles = []
    for label, own in speakers.items():
        tiles.append((f"{_speaking_s(own) / _speaking_s(turns):.0%}", f"{label}'s share of the talking"))
        tiles.append((f"{_words_a_minute(own):.0f}", f"{label}'s words a minute"))
    unit = ("Minutes", 60) if transcript.seconds > 180 else ("Seconds", 1)
    return [
        Tiles(tiles),
        _timeline(speakers, transcript.seconds, *unit),
        _pace(speakers, transcript.seconds, *unit),
        Notice(CAUTION),
        *(Excerpt(f"{clock(turn.start)} {turn.label}", [(turn.text, "")]) for turn in turns),
    ]


def _timeline(speakers: Mapping[str, Sequence[Turn]], seconds: float, unit: str, unit_s: int) -> Plot:
    figure, axes = canvas(1.6)
    for row, (label, turns) in enumerate(speakers.items()):
        spans = [(turn.start / unit_s, (turn.end - turn.start) / unit_s) for turn in turns]
        axes.broken_barh(spans, (row - 0.4, 0.8), color=COLOURS[label], linewidth=0.3)
    axes.set_yticks(range(len(speakers)), list(speakers))
    axes.set(xlim=(0, seconds / unit_s), xlabel=f"{unit} into the recording")
    axes.invert_yaxis()
    return Plot.of(figure, "Who spoke when. Each bar is a turn; where two overlap, both spoke at once.")


def _pace(speakers: Mapping[str, Sequence[Turn]], seconds: float, unit: str, unit_s: int) -> Block:
    figure, axes = canvas(2.6)
    for (label, turns), marker in zip(speakers.items(), "os", strict=False):
        if long := [turn for turn in turns if _speaking_s([turn]) >= SHORTEST_TURN_S]:
            times, paces = [turn.start / unit_s for turn in long], [_words_a_minute([turn]) for turn in long]
            axes.plot(times, paces, marker, color=COLOURS[label], label=label, markersize=5, clip_on=False)
    if not axes.lines:
        return "No turn is long enough to show its pace."
    axes.set(xlim=(0, seconds / unit_s), xlabel=f"{unit} into the recording", ylabel="Words a minute")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    axes.grid(axis="y")
    figure.legend(loc="outside upper right", ncols=2)
    return Plot.of(
        figure,
        f"How fast each turn of {SHORTEST_TURN_S:.0f} seconds or more was spoken, without its long pauses. "
        "The higher the point, the harder its captions are to keep up with.",
    )


def _speaking_s(turns: Sequence[Turn]) -> float:
    """Seconds of speech. Short pauses count, as they do in the rate that the doctor is shown."""
    seconds = 0.0
    for turn in turns:
        limits = [*(phrase.start for phrase in turn.phrases[1:]), turn.end]
        for phrase, limit in zip(turn.phrases, limits, strict=True):
            seconds += min(limit, phrase.end + LONGEST_PAUSE_S) - phrase.start
    return max(seconds, 0.1)


def _words_a_minute(turns: Sequence[Turn]) -> float:
    words = sum(len(phrase.text.split()) for turn in turns for phrase in turn.phrases)
    return 60 * words / _speaking_s(turns)
