"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use and cache on disk. Indices are not checked, so validate at the border."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """For a small step of an inner loop, where passing arrays would cost more than the step."""
    return cast(F, numba.njit(inline="always", error_model="numpy")(function))


def in_place(function: F) -> F:
    """A kernel that allocates nothing. It counts no references, which makes passing arrays around free.

    So one that returns arrays may be called only from another of its kind. Any other caller would free them.
    """
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))
