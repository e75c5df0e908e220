"""Lets a value show itself in a notebook, as a picture or as a data frame."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar

from bneditor.errors import Error


def data_frame(data: Any, **options: Any) -> Any:
    try:
        pandas = import_module("pandas")
    except ImportError:
        raise Error("A data frame needs pandas: pip install pandas") from None
    return pandas.DataFrame(data, **options)


class Pictured:
    __slots__ = ()
    painter: ClassVar[Callable[[Any], str | None]]
    """Gives a value's SVG, or None. The package's `__init__` sets it."""

    def _repr_svg_(self) -> str | None:
        return Pictured.painter(self)
