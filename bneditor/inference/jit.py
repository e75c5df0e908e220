"""How kernels are compiled, and the array types that they take."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Indices = NDArray[np.uint32]
"""Unsigned, which spares every look-up the check for a negative index."""
Records = NDArray[Any]
Record = Any

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba's cache watches only a kernel's own file, yet kernels take in code from these too.
_SHARED = {"arithmetic", "jit", "planning", "propagation"}
_SHARED_FILES = sorted(path for path in Path(__file__).parent.glob("*.py") if path.stem in _SHARED)
_STAMP = zlib.crc32(b"".join(path.read_bytes() for path in _SHARED_FILES))


def kernel(function: Function) -> Function:
    """A compiled function for Python to call."""
    function.__qualname__ += f"_{_STAMP:08x}"  # The cache's files are named after it.
    return cast(Function, njit(cache=True, **_OPTIONS)(function))


def subkernel(function: Function) -> Function:
    """A compiled function for kernels to call. It can't allocate, and so counts no references."""
    compiler = njit(no_cpython_wrapper=True, _nrt=False, fastmath={"nnan", "nsz"}, **_OPTIONS)
    return cast(Function, compiler(function))


def copy_records(records: Records) -> Records:
    """Many times quicker than `records.copy()`, which goes field by field."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)
