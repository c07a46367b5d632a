"""What a conformer does between its projections. Each takes and gives arrays of frames by features."""

import numpy as np
from numba import njit

from models.acoustic.shape import CONVOLUTION_REACH

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
NORM_EPSILON = 1e-5
F = np.float32  # or numba would work in double precision


@kernel
def _exp(x: np.float32) -> np.float32:
    """e ** x to one part in 10,000, with x clipped to 20 either way. Unlike libm's, it vectorises."""
    y = min(max(x, F(-20)), F(20)) * F(1 / 64)
    y = F(1) + y * (F(1) + y * (F(1 / 2) + y * (F(1 / 6) + y * (F(1 / 24) + y * F(1 / 120)))))
    for _ in range(6):
        y *= y
    return y


@kernel
def swish(frames: np.ndarray) -> np.ndarray:
    """Applies x * sigmoid(x) in place."""
    values = frames.ravel()
    for n in range(len(values)):
        values[n] /= F(1) + _exp(-values[n])
    return frames


@kernel
def glu(frames: np.ndarray) -> np.ndarray:
    """A gated linear unit: the first half of the features, times the sigmoid of the second half."""
    width = frames.shape[1] // 2
    gated = np.empty((len(frames), width), np.float32)
    for row in range(len(frames)):
        gates = frames[row, width:]
        for n in range(width):
            gated[row, n] = frames[row, n] / (F(1) + _exp(-gates[n]))
    return gated


@kernel
def layer_norm(frames: np.ndarray, affine: np.ndarray) -> np.ndarray:
    normal, width = np.empty_like(frames), frames.shape[1]
    for row in range(len(frames)):
        total, squares = F(0), F(0)
        for n in range(width):
            total += frames[row, n]
        mean = F(total / width)
        for n in range(width):
            squares += (frames[row, n] - mean) * (frames[row, n] - mean)
        gain = F(1 / np.sqrt(squares / width + NORM_EPSILON))
        for n in range(width):
            normal[row, n] = (frames[row, n] - mean) * gain * affine[0, n] + affine[1, n]
    return normal


@kernel
def convolve(frames: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Depthwise convolution, zero-padded at the end. The first frames are context; the last tap, a bias."""
    result = np.empty((len(frames) - CONVOLUTION_REACH, frames.shape[1]), np.float32)
    for row in range(len(result)):
        for n in range(frames.shape[1]):
            result[row, n] = taps[-1, n]
        for tap in range(min(len(taps) - 1, len(frames) - row)):
            sums, weights, values = result[row], taps[tap], frames[row + tap]
            for n in range(len(sums)):
                sums[n] += weights[n] * values[n]
    return result


@kernel
def attention_weights(by_content: np.ndarray, by_distance: np.ndarray) -> np.ndarray:
    """Attention's weights [head, query, key], written over `by_content`.

    The queries are the last of the keys. `by_distance` is [head, query, distance], from the first key as
    the last query sees it, to the last key as the first query sees it.
    """
    heads, queries, keys = by_content.shape
    for head in range(heads):
        for query in range(queries):
            scores, shifted = by_content[head, query], by_distance[head, query, queries - 1 - query :]
            best, total = F(-1e30), F(0)
            for key in range(keys):
                scores[key] += shifted[key]
                best = max(best, scores[key])
            for key in range(keys):
                scores[key] = _exp(scores[key] - best)
                total += scores[key]
            for key in range(keys):
                scores[key] /= total
    return by_content


@kernel
def strided_convolve(picture: np.ndarray, taps: np.ndarray) -> np.ndarray:
    """Convolve each channel of [time, band, channel] with 3 by 3 taps and a bias, at a stride of 2."""
    times, bands, channels = picture.shape
    halved = np.empty((times // 2, bands // 2, channels), np.float32)
    for time, band in np.ndindex(halved.shape[:2]):
        sums = halved[time, band]
        for n in range(channels):
            sums[n] = taps[-1, n]
        for tap in range(9):
            when, where = 2 * time + tap // 3 - 1, 2 * band + tap % 3 - 1
            if when >= 0 and where >= 0:
                for n in range(channels):
                    sums[n] += taps[tap, n] * picture[when, where, n]
    return halved
