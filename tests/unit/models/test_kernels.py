import numpy as np
import pytest
from scipy.signal import correlate2d
from scipy.special import expit, softmax

from models.acoustic.kernels import attention_weights, convolve, glu, layer_norm, strided_convolve, swish


@pytest.fixture(params=range(3))
def noise(request):
    rng = np.random.default_rng(request.param)
    return lambda *shape: rng.standard_normal(shape, np.float32)


@pytest.mark.parametrize("size", [0.1, 5, 1000])
def test_swish_and_gate(noise, size):
    x = size * noise(5, 70)
    np.testing.assert_allclose(swish(x.copy()), x * expit(x), rtol=2e-4, atol=1e-4)
    np.testing.assert_allclose(glu(x), x[:, :35] * expit(x[:, 35:]), rtol=2e-4, atol=1e-4)


def test_normalise(noise):
    x, affine = 50 + 3 * noise(4, 100), noise(2, 100)
    normal = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    np.testing.assert_allclose(layer_norm(x, affine), normal * affine[0] + affine[1], atol=1e-4)


@pytest.mark.parametrize("frames", [1, 12])
def test_convolve(noise, frames):
    x, taps = noise(4 + frames, 10), noise(10, 10)
    plain = [np.correlate(np.pad(x[:, n], (0, 4)), taps[:9, n]) + taps[9, n] for n in range(10)]
    np.testing.assert_allclose(convolve(x, taps), np.transpose(plain), atol=1e-5)


def test_halve(noise):
    x, taps = noise(8, 6, 5), noise(10, 5)
    plain = [correlate2d(x[..., n], taps[:9, n].reshape(3, 3), "same") + taps[9, n] for n in range(5)]
    np.testing.assert_allclose(strided_convolve(x, taps), np.stack(plain, axis=2)[::2, ::2], atol=1e-5)


def test_weigh(noise):
    queries, keys = 3, 11
    by_content, by_distance = 10 * noise(2, queries, keys), noise(2, queries, keys + queries - 1)
    scores = by_content.copy()
    for query, key in np.ndindex(queries, keys):
        after_query = key - (keys - queries + query)
        scores[:, query, key] += by_distance[:, query, keys - 1 + after_query]
    np.testing.assert_allclose(attention_weights(by_content, by_distance), softmax(scores, axis=2), atol=1e-4)
