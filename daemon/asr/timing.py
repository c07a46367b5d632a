"""The pipeline's units of time, in samples."""

RATE = 16_000
WINDOW = 1600  # 0.1 s, which gets one speaker label
MEL_STEP = 160  # 10 ms, which gets one mel spectrum
FRAME = 1280  # 80 ms, which gets one row of piece probabilities
WINDOW_S, MEL_S, FRAME_S = WINDOW / RATE, MEL_STEP / RATE, FRAME / RATE
