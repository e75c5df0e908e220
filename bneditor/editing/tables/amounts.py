"""Utilities as people type them: any sign and size, with a currency, or digits in groups."""

import re
import unicodedata

from bneditor.editing.tables.numbers import read_number
from bneditor.errors import ModelError

_EITHER_WAY = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED = re.compile(
    r"([-+]?[1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?"
)
_LONGEST = 100


def read_utility(text: str) -> float:
    if _EITHER_WAY.fullmatch(text.strip()):
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise ModelError(f"“{text}” could mean {whole} or {fraction}. Write it as one of those.")
    value = read_number(ungrouped(text))
    if value is None:
        raise ModelError(f"“{text}” is not a number. Type it as 250, -1.5 or 2e6.")
    return value


def ungrouped(text: str) -> str:
    """An amount such as “£1,200.50” or “(300)” as a bare number. Other text stays as it is."""
    if len(text) > _LONGEST or read_number(text) is not None:
        return text
    normal = unicodedata.normalize("NFKC", text).replace("−", "-")
    bare = "".join(char for char in normal if unicodedata.category(char) != "Sc").strip()
    if bare.startswith("(") and bare.endswith(")"):
        bare = f"-{bare[1:-1].strip()}"
    bare = re.sub(r"^([-+]) +", r"\1", bare)
    # No amount of money has three decimals, so there the mark can only set thousands apart.
    if grouped := _GROUPED.fullmatch(bare):
        bare = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    return bare if read_number(bare) is not None else text
