"""What the network and its callers must agree on: its sizes, and how its word pieces are written."""

BANDS = 80  # mel bands in
MELS_PER_FRAME = 8  # 10 ms each, so a frame is 80 ms
LAYERS = 24
WIDTH = 1024
HEADS = 8
HEAD_WIDTH = WIDTH // HEADS
CONVOLUTION_REACH = 4  # frames to either side
ATTENTION_REACH = 400  # the most frames that one pass can span, remembered ones included
REMEMBERED_FRAMES = 64  # 5.1 s before the open ones
OPEN_FRAMES = 23  # 1.8 s: the most that a pass runs again
# A pass keeps these layers' states. The low ones tell the kind of sound, and the last its punctuation.
PROBED_LAYERS = (8, 14, 20)
KIND_STATES, BOUNDARY_STATES = slice(0, 2), 2  # places among them

WORD_START = "▁"
UNSPELLABLE = "<unk>"


def spelling_of(piece: str) -> str:
    return "" if piece == UNSPELLABLE else piece.removeprefix(WORD_START)
