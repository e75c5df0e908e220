"""Lists in the sentences that say what a file loses."""

from collections.abc import Iterable, Mapping


def listed(names: Iterable[str], most: int = 3) -> str:
    quoted = [f"“{name[:60]}”" for name in dict.fromkeys(names)]
    if len(quoted) > most + 1:
        quoted[most:] = [f"{len(quoted) - most:,} more"]
    return " and ".join([", ".join(quoted[:-1]), quoted[-1]]) if quoted[1:] else "".join(quoted)


def itemised(things: Mapping[str, list[str]], most: int = 3) -> str:
    """Such as "titles (“A” and “B”); scenarios"."""
    return "; ".join(f"{what} ({listed(of, most)})" if of else what for what, of in things.items())
