"""The numba decorators for the search's inner loops.

numba counts the references to every array of a tuple each time that it is passed, which would take most of
the search's time. These kernels count none, so they can neither make an array nor return one.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    return njit(cache=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """Compiles a kernel so short that passing it a tuple of arrays would cost more than its work."""
    return njit(cache=True, forceinline=True, **_OPTIONS)(function)


def inlined_afresh(function: Function) -> Function:
    """Like `inlined` but uncached, for other packages: numba's cache misses edits to called kernels."""
    return njit(forceinline=True, **_OPTIONS)(function)
