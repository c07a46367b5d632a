"""The word pieces that the acoustic model writes in."""

WORD_START = "▁"
UNSPELLABLE = "<unk>"


def spelling_of(piece: str) -> str:
    return "" if piece == UNSPELLABLE else piece.removeprefix(WORD_START)
