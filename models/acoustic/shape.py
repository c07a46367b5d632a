"""What the network and its callers must agree on: its sizes, and how its word pieces are written."""

BANDS = 80  # mel bands of the input
MELS_PER_FRAME = 8  # 10 ms each, so a frame is 80 ms
LAYERS = 24
WIDTH = 1024
HEADS = 8
HEAD_WIDTH = WIDTH // HEADS
PROJECTIONS = {  # the outputs and inputs of each, by its name
    f"{layer}.{module}.{side}": sizes
    for layer in range(LAYERS)
    for module, (wide, narrow) in {
        "feed_forward1": (4, 4),
        "attention": (3, 1),
        "convolution": (2, 1),
        "feed_forward2": (4, 4),
    }.items()
    for side, sizes in {"in": (wide * WIDTH, WIDTH), "out": (WIDTH, narrow * WIDTH)}.items()
}
CONVOLUTION_REACH = 4  # frames to either side
ATTENTION_REACH = 400  # the most frames that one pass can span, remembered ones included
REMEMBERED_FRAMES = 64  # 5.1 s of left context, before the open frames
HOPS = 5, 6, 7  # the new frames in a pass, as the shipped adapter was trained
# The frames that each layer computes in a pass, in whole tiles. Later sound changes low layers least.
PASS_FRAMES = (8,) * 8 + (12,) * 8 + (16,) * 8
OPEN_FRAMES = PASS_FRAMES[-1] - HOPS[0]  # the newest frames, which a pass may still revise
# A pass keeps these layers' states. The low ones tell the kind of sound, and the last its punctuation.
PROBED_LAYERS = (8, 14, 20)
KIND_STATES, BOUNDARY_STATES = slice(0, 2), 2  # indices into PROBED_LAYERS

WORD_START = "▁"
UNSPELLABLE = "<unk>"


def revised_with(new_frames: int) -> list[int]:
    """How many old frames each layer computes again, in a pass with that many new ones."""
    return [frames - min(max(new_frames, HOPS[0]), HOPS[-1]) for frames in PASS_FRAMES]


def spelling_of(piece: str) -> str:
    return "" if piece == UNSPELLABLE else piece.removeprefix(WORD_START)
