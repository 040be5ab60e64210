"""How the innermost loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that works in arrays it is given and allocates none.

    Without Numba's runtime no array is reference-counted, which would cost more than the work itself.
    """
    return cast(Function, njit(cache=True, nogil=True, **_BARE)(function))


def step(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. It is inlined, and cached as part of them."""
    return cast(Function, njit(forceinline=True, **_BARE, **_UNWRAPPED)(function))


def allocating_step(function: Function) -> Function:
    """Like `step`, for a function that makes arrays. Its callers need Numba's runtime too."""
    return cast(Function, njit(error_model="numpy", **_UNWRAPPED)(function))
