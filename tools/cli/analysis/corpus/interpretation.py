"""Explains a comparison of corpora to a clinic, for the terminal and for the report."""

import textwrap

from tools.cli.analysis.corpus.contrast import Contrast

# Texts differ if their divergence is this many times the shuffled one. Two samples of one source come
# a little above 1, since a visit's chunks share a topic.
DIFFERENT = 1.2
UNEVEN = 1.5  # times the other text's words
LITTLE = 10_000  # words


def differ(found: Contrast) -> bool:
    return found.times_chance > DIFFERENT


def verdict(found: Contrast) -> str:
    if differ(found):
        return (
            "These texts differ by more than chance, so what the box learns from one will fit the other "
            "less well. If they are two doctors' speech, each is worth a profile of their own. If one is "
            "notes, make the profile from transcripts. The profile command then tests it, and keeps it "
            "only if it predicts the doctor's words better than the box does now."
        )
    return (
        "These texts differ about as much as chance would make them. A profile made from one should serve "
        "for the other, so a separate one is not worth making: put both into one."
    )


def caution(found: Contrast) -> str:
    fewer, more = sorted(side.words for side in found.sides)
    remarks = [
        "Divergence and perplexity both depend on size, so compare them only between texts of one size."
    ]
    if more > UNEVEN * fewer:
        remarks.append(
            f"Here one text is {more / fewer:.1f} times as long as the other, which tends to lower its "
            "perplexity. The shuffled divergence allows for that."
        )
    if fewer < LITTLE:
        remarks.append(
            f"With under {LITTLE:,} words in a text, the answer is rough: a few unusual visits can sway it."
        )
    return " ".join(remarks)


def summary(found: Contrast) -> str:
    lines = []
    for letter, side in zip("AB", found.sides, strict=True):
        lines += [
            f"{letter}: {side.name}",
            f"   {side.words:,} words in {side.sentences:,} sentences",
            f"   perplexity {side.perplexity:.1f}, the mean of {len(side.chunk_perplexities):,} chunks",
        ]
    lines += ["", "Symmetric KL divergence, in bits a word"]
    lines += [f"   {label:38}{figure}" for label, figure in divergences(found)]
    return "\n\n".join(["\n".join(lines), *(textwrap.fill(say(found), 80) for say in (verdict, caution))])


def divergences(found: Contrast) -> list[tuple[str, str]]:
    return [
        ("A against B", f"{found.kl:.2f}"),
        ("The two shuffled together (chance)", _span(found.shuffled_kl)),
        *(
            (f"{letter} against text drawn from its model", _span(side.sampled_kl))
            for letter, side in zip("AB", found.sides, strict=True)
        ),
    ]


def _span(values: list[float]) -> str:
    return f"{min(values):.2f} to {max(values):.2f}"
