"""Numbers as people type them, and as a table shows them."""

import math
import re
import unicodedata
from decimal import Decimal

from bneditor.errors import ModelError
from bneditor.text import Notation, shortest_text

_DECIMAL = r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_NUMBER = re.compile(rf"=?\s*({_DECIMAL})(?:\s*(?:/|in)\s*({_DECIMAL}))?\s*(%?)")
_PLAIN = re.compile(r"[01](?:\.[0-9]{1,30})?")
_SIGNS = str.maketrans("−⁄", "-/")
_LONGEST = 100


def read_number(text: str, *, percent: bool = False) -> float | None:
    """Read 0.25, 0,25, 25%, 1/4 or 1 in 4, or give None. With `percent`, a bare 25 is 25%."""
    if not percent and _PLAIN.fullmatch(text):  # As nearly all of a million pasted cells are.
        return float(text)
    found = _match(text)
    if found is None:
        return None
    top, bottom, sign = found.groups()
    top = top.replace(",", ".")
    if bottom:
        divisor = float(bottom.replace(",", ".")) * (100 if sign else 1)
        value = float(top) / divisor if divisor else math.nan
    else:
        # In decimal, so that 33.3% is 0.333 and not 0.33299999999999996.
        value = float(Decimal(top).scaleb(-2) if sign or percent else top)
    return value + 0.0 if math.isfinite(value) else None


def is_bare(text: str) -> bool:
    """Whether it is a number that doesn't say if it is a probability or a percentage."""
    found = _match(text)
    return found is not None and not found[2] and not found[3]


def _match(text: str) -> re.Match[str] | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = text.strip().removeprefix("'")
    return _NUMBER.fullmatch(text) if len(text) <= _LONGEST else None


def read_probability(text: str, *, percent: bool = False) -> float:
    """Read a cell's number. It may be over 1, as counts are before they are normalised."""
    value = read_number(text, percent=percent)
    if value is None:
        raise ModelError(f"“{text}” is not a number. Type it as 0.25, 25% or 1/4.")
    if value < 0:
        raise ModelError(f"“{text}” is negative, and a probability can't be.")
    return value


def exact_text(value: float, *, percent: bool = False) -> str:
    """Write a number with every digit, for editing and copying."""
    if not math.isfinite(value):
        return ""
    if not percent:
        return shortest_text(value)
    scaled = Decimal(repr(value)).scaleb(2).normalize()
    return f"{scaled:f}%" if abs(scaled.adjusted()) < 12 else f"{scaled:e}%"


def short_text(value: float, *, percent: bool = False) -> str:
    """Write a number for a narrow cell. Only 0 reads as 0, and only 1 as 1."""
    if math.isnan(value):
        return ""
    scale, decimals, sign = (100, 2, "%") if percent else (1, 4, "")
    if value and not 0.001 <= abs(value) < 1e6:
        return re.sub(r"e([-+])0", r"e\1", f"{value * scale:.2g}") + sign
    rounded = round(value * scale, decimals)
    if rounded == scale and value != 1:
        return f"≈{scale}{sign}"
    return f"{rounded:.10g}{sign}"


def cell_text(value: float, notation: Notation) -> str:
    """Write an entry as a card would, but with more digits where it is close to 0 or 1."""
    nearer, step = min(value, 1 - value), 10.0**-notation.digits
    if nearer >= 10 * step or (nearer >= step / 2 and value == round(value, notation.digits)):
        return notation.texts([value, 1 - value])[0]
    return short_text(value, percent=notation.percent)


def read_entry(text: str, notation: Notation) -> float:
    """Read a typed probability. Where percentages are shown, a bare number over 1 is one."""
    return read_probability(text, percent=notation.percent and read_probability(text) > 1)


_EITHER_WAY = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
_GROUPED = re.compile(
    r"([-+]?[1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?"
)


def _read_unscaled(text: str) -> float:
    if _EITHER_WAY.fullmatch(text.strip()):
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise ModelError(f"“{text}” could mean {whole} or {fraction}. Write it as one of those.")
    value = read_number(ungrouped(text))
    if value is None:
        raise ModelError(f"“{text}” is not a number. Type it as 250, -1.5 or 2e6.")
    return value


def read_amount(text: str) -> float:
    """Read a sum as people write it, such as -£2,000, or 250k, 1.5M and 2bn as axes do."""
    if scaled := re.fullmatch(r"(.*\d) ?([kK]|M|bn)", text.strip()):
        power = {"M": 6, "bn": 9}.get(scaled[2], 3)
        return float(Decimal(repr(_read_unscaled(scaled[1]))).scaleb(power))
    return _read_unscaled(text.strip())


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
