"""What the user has chosen for a network's report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from frozendict import frozendict

from bneditor.model.family_changes import Sources
from bneditor.model.findings import state_after
from bneditor.model.variable import Variable


@dataclass(frozen=True)
class Named:
    """Something of the network's in an analysis's options, which follows it when it is renamed."""

    name: str
    state: str = ""
    kind: str = "node"
    """Or "constant", or "scenario"."""


class Request(NamedTuple):
    """An analysis, by its key. Its options are texts, numbers, `Named`, and tuples of those."""

    analysis: str
    options: frozendict[str, Any] = frozendict()


@dataclass(frozen=True)
class ReportPlan:
    title: str = ""
    question: str = ""
    prepared_by: str = ""
    checked_by: str = ""
    targets: tuple[str, ...] = ()
    """The nodes that the answer is about. Without any, the report chooses."""
    scenarios: tuple[str, ...] | None = None
    """None stands for all."""
    leave_out: tuple[str, ...] = ()
    """The keys of sections, and of the analyses that a report has unasked."""
    analyses: tuple[Request, ...] = ()

    def after(self, old: Variable, new: Variable, sources: Sources) -> "ReportPlan":
        """Follow a change to a node. A state that is gone stays named, for the report to say so."""

        def follow(named: Named) -> Named:
            state = named.state in old.states and state_after(named.state, old, new, sources)
            return Named(new.name, state or named.state)

        return self._following("node", old.name, follow)

    def renaming(self, kind: str, name: str, new_name: str) -> "ReportPlan":
        return self._following(kind, name, lambda named: replace(named, name=new_name))

    def _following(self, kind: str, name: str, change: Callable[[Named], Named]) -> "ReportPlan":
        def follow(value: Any) -> Any:
            if isinstance(value, Named) and (value.kind, value.name) == (kind, name):
                return change(value)
            return tuple(map(follow, value)) if isinstance(value, tuple) else value

        if not (self.targets or self.scenarios or self.analyses):
            return self
        return replace(
            self,
            targets=tuple(follow(Named(each)).name for each in self.targets),
            scenarios=self.scenarios
            and tuple(follow(Named(each, kind="scenario")).name for each in self.scenarios),
            analyses=tuple(
                Request(key, frozendict({option: follow(v) for option, v in options.items()}))
                for key, options in self.analyses
            ),
        )
