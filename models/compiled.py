"""How the innermost loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that works in arrays it is given and allocates none.

    Without Numba's runtime no array is reference-counted, which would cost more than the work itself.
    """
    return cast(Function, njit(cache=True, nogil=True, _nrt=False, error_model="numpy")(function))


def step(function: Function) -> Function:
    """Like `kernel`, for a function that only kernels call. It is inlined, and cached as part of them."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, njit(_nrt=False, error_model="numpy", forceinline=True, **unwrapped)(function))
