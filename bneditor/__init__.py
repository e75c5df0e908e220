"""Bayesian networks: build, check, query and save them.

Names are imported when first used, so that importing the package loads neither numba nor Qt.
"""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from inspect import isfunction
from typing import Any

import lazy_loader

from bneditor.notebook import Pictured

# The public names are listed once, in __init__.pyi, where type checkers see them too.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    found = _load(name)
    if isfunction(found) and "network" in (hints := found.__annotations__):
        made = getattr(hints["return"], "__name__", hints["return"])
        if made in ("Network", "Pasted"):
            found = globals()[name] = _reaching_instances(found, list(hints).index("network"))
    return found


def _reaching_instances(function: Callable[..., Any], index: int) -> Callable[..., Any]:
    """Make an edit of a template reach its instances, as each undo step in the window does.

    `index` is that of the argument `network`.
    """

    # Its module stays this one, so that pickle finds it by name.
    @wraps(function, assigned=("__name__", "__qualname__", "__doc__", "__annotations__"))
    def edit(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        before = args[index] if index < len(args) else kwargs.get("network")
        after = getattr(result, "network", result)
        if before is None or not after.groups:
            return result
        whole = import_module("bneditor.editing.instances").carried(before, after)
        return whole if after is result else result._replace(network=whole)

    return edit


Pictured.painter = lambda shown: import_module("bneditor.drawing.network_picture").notebook_svg(
    shown
)
