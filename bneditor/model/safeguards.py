"""What every edit looks out for: a network that grows too large, and a rule that is dropped."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec

from bneditor.errors import TooLarge
from bneditor.model.cpd import CPD
from bneditor.model.limits import MAX_NETWORK_CELLS, MAX_NODES
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.text import figure, quoted_list

Notify = Callable[[str], object]
"""Takes a sentence for the user."""

P = ParamSpec("P")
_caller_reports = ContextVar("caller_reports", default=False)


def tell(notify: Notify | None, notice: str) -> None:
    """Pass a sentence to `notify`, or warn if there is none."""
    if notify is None:
        warnings.warn(notice, stacklevel=4)
    else:
        notify(notice)


def require_cells_fit(network: Network, added: int) -> None:
    """Raise `TooLarge` unless the network has room for `added` more cells in its tables."""
    # Even the most nodes can't go far past the limit in steps this small, so skip the count.
    if added <= MAX_NETWORK_CELLS // MAX_NODES:
        return
    cells = added + sum(cpd.cells for node in network.nodes for cpd in node.cpds)
    if cells > MAX_NETWORK_CELLS:
        raise TooLarge(
            f"The tables would have {figure(cells)} cells in all, and the limit is "
            f"{MAX_NETWORK_CELLS:,}. Use fewer parents or states, or a noisy-OR.",
            cells,
        )


def require_growth_fits(network: Network, cpds: Iterable[CPD], factor: float) -> None:
    """As `require_cells_fit`, for tables that are to grow by `factor`. A noisy-MAX hardly does."""
    if factor > 1:
        cells = sum(cpd.cells for cpd in cpds if cpd.is_tabular)
        require_cells_fit(network, round(cells * (factor - 1)))


def dropped_rules_text(before: Network, after: Network) -> str:
    """Say which rules an edit dropped, shortened or could only approximate. Empty if none."""
    if before.nodes is after.nodes:
        return ""
    dropped, shortened, rescaled = [], [], []
    for node in before.nodes:
        if count := _rule_count(node):
            if (now := after.by_id.get(node.id)) is None:
                # It was merged into a new node, if there is one, and otherwise deleted.
                lost = after.next_id > before.next_id
            else:
                lost = _rule_count(now) < count - max(len(node.later) - len(now.later), 0)
                if not lost and _lost_term(node.cpd, now.cpd):
                    shortened.append(node.label)
                if any(map(_rescaled_causes, node.cpds, now.cpds)):
                    rescaled.append(node.label)
            dropped += [node.label] * lost
    subject = "rule of {} was" if len(dropped) == 1 else "rules of {} were"
    notices = (
        [f"The {subject.format(quoted_list(dropped))} replaced by a plain table of numbers."]
        if dropped
        else []
    )
    if shortened:
        notices.append(f"Its term was taken out of the formula of {quoted_list(shortened)}.")
    if rescaled:
        notices.append(
            f"Beliefs may have moved: {quoted_list(rescaled)} has too many parents to rescale "
            "row by row, so the effect of each cause was rescaled by itself."
        )
    return " ".join(notices)


def _rescaled_causes(old: CPD, new: CPD) -> bool:
    """Whether a huge noisy-MAX lost states. Only losing its most severe ones is exact."""
    states, left = old.family[-1].states, set(new.family[-1].states)
    if not (left < set(states) and old.is_too_large_to_check and old.rule and new.pieces):
        return False
    rising = old.rule.state_orders(old.family)[len(old.family) - 1]
    return left != {states[index] for index in rising[: len(left)]}


def _lost_term(old: CPD, new: CPD) -> bool:
    if len(new.family) >= len(old.family) or not (old.is_computed and old.rule and new.rule):
        return False
    return len(new.rule.used_axes(new.family)) < len(old.rule.used_axes(old.family))


def _rule_count(node: Node) -> int:
    return sum(cpd.rule is not None and not cpd.rule.is_example for cpd in node.cpds)


@contextmanager
def reporting_dropped_rules() -> Iterator[None]:
    """Keep edits quiet about dropped rules, since the caller compares before and after."""
    token = _caller_reports.set(True)
    try:
        yield
    finally:
        _caller_reports.reset(token)


def reports_dropped_rules(edit: Callable[P, Network]) -> Callable[P, Network]:
    """Make an edit tell its `notify` argument, or warn, when it drops a rule."""

    @wraps(edit)
    def reported(*args: P.args, **kwargs: P.kwargs) -> Network:
        if _caller_reports.get():
            return edit(*args, **kwargs)
        with reporting_dropped_rules():
            edited = edit(*args, **kwargs)
        given = inspect.signature(edit).bind(*args, **kwargs).arguments
        if notice := dropped_rules_text(given["network"], edited):
            tell(given.get("notify"), notice)
        return edited

    return reported
