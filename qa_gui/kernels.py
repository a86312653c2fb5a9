"""The one way that inner loops are compiled."""

from collections.abc import Callable
from functools import cached_property, partial, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything in fastmath but the assumption that no NaN or infinity occurs: NaN marks a missing value here.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


class _Kernel:
    """Puts off importing numba, which takes 0.3 s, until a kernel is first called."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self._compiled(*arguments)

    @cached_property
    def _compiled(self) -> Any:
        import numba

        compiled: Any = numba.njit(nogil=True, cache=True, fastmath=_FAST_MATH, error_model="numpy")(self._function)
        compiled._cache.load_overload = partial(_load_compiled, compiled._cache)
        return compiled

    @property
    def _numba_type_(self) -> Any:
        """By this numba lets one kernel call another."""
        return self._compiled._numba_type_


def _load_compiled(cache: Any, signature: Any, context: Any) -> Any:
    """As numba's own, which first spends 0.2 s on setting up its compiler. Stored code needs only the runtime."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    with cache._guard_against_spurious_io_errors():
        return cache._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return cast(Function, _Kernel(function))
