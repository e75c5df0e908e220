"""The arcs read as causes, with some nodes unmeasured: which effects data can settle, and how."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bneditor.model.graph import reach

Visit = tuple[str, bool]
"""A node, and whether it was entered from a parent."""


class FrontDoor(NamedTuple):
    mediators: frozenset[str]
    given: frozenset[str]
    """The covariates within whose values the criterion holds. Pearl's own has none."""


@dataclass(frozen=True)
class CausalGraph:
    parents: Mapping[str, Sequence[str]]
    hidden: frozenset[str] = frozenset()

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {name: [] for name in self.parents}
        for name, parents in self.parents.items():
            for parent in parents:
                children[parent].append(name)
        return children

    def ancestors(self, names: Iterable[str]) -> set[str]:
        """Find the nodes above these, and these."""
        return set(reach(names, self.parents.__getitem__))

    def descendants(self, names: Iterable[str]) -> set[str]:
        """Find the nodes below these, and these."""
        return set(reach(names, self.children.__getitem__))

    def cut(self, into: Container[str] = (), out_of: Container[str] = ()) -> "CausalGraph":
        """Give the graph without the arcs into some nodes, and out of others."""
        parents = {
            name: [] if name in into else [parent for parent in own if parent not in out_of]
            for name, own in self.parents.items()
        }
        return CausalGraph(parents, self.hidden)

    def walk(
        self, start: str, observed: Container[str], opened: Container[str]
    ) -> dict[Visit, Visit | None]:
        """Find each way into a node along an open trail, with the step before (Shachter, 1998).

        `opened` has the nodes with a finding on them or below them. The nearest come first.
        """

        def onward(name: str, from_parent: bool) -> Iterator[Visit]:
            passes = name not in observed
            if passes:
                yield from ((child, True) for child in self.children[name])
            if name in opened if from_parent else passes:
                yield from ((parent, False) for parent in self.parents[name])

        return reach([(start, False)], lambda visit: (v for v in onward(*visit) if v[0] != start))

    def connected(self, start: str, given: Collection[str]) -> set[str]:
        """Find the nodes that are d-connected to `start`."""
        return {name for name, _ in self.walk(start, given, self.ancestors(given))}

    def closes_back_doors(self, cause: str, effect: str, given: Collection[str]) -> bool:
        """Tell whether a set meets the back-door criterion (Pearl, 1993)."""
        barred = self.hidden | self.descendants([cause]) | {effect}
        return barred.isdisjoint(given) and effect not in self.cut(out_of={cause}).connected(
            cause, given
        )

    def adjustment_sets(self, cause: str, effect: str) -> Iterator[frozenset[str]]:
        """Yield the minimal back-door sets, with polynomial delay (Takata, 2010).

        They are the minimal separators in a moral graph (Textor and Liśkiewicz, 2011).
        """
        barred = (self.hidden | self.descendants([cause])) - {cause, effect}
        near = self.cut(out_of={cause})._moral({cause, effect}, barred)

        def side(start: str, wall: Container[str]) -> set[str]:
            return set(reach([start], lambda name: (n for n in near[name] if n not in wall)))

        def border(names: set[str]) -> set[str]:
            return set[str]().union(*map(near.__getitem__, names)) - names

        # Each branch has some nodes on the cause's side, and keeps others in the set.
        branches = [({cause}, set[str]())]
        while branches:
            inside, kept = branches.pop()
            if effect in (wall := border(inside)):
                continue
            separator = border(side(effect, wall))
            if not kept.isdisjoint(inside := side(cause, separator)):
                continue
            yield frozenset(separator)
            for name in sorted(separator - kept):
                branches.append((inside | {name}, kept))
                kept = kept | {name}

    def _moral(self, ends: set[str], barred: Container[str]) -> dict[str, set[str]]:
        """The moral graph of the ancestors of `ends`, with links through the `barred` nodes."""
        links: dict[str, set[str]] = {name: set() for name in self.ancestors(ends)}
        for name in links:
            for member in (family := (name, *self.parents[name])):
                links[member].update(family)
        return {
            name: {
                each
                for each in reach(links[name], lambda n: links[n] if n in barred else ())
                if each not in barred
            }
            for name in links
            if name not in barred
        }

    def front_door(self, cause: str, effect: str) -> FrontDoor | None:
        """Find mediators that meet the front-door criterion (Jeong, Tian and Bareinboim, 2022).

        Failing that, try it within the values of the measured nodes that the cause can't move.
        """
        measured = self.ancestors([effect]) - self.hidden - {cause, effect}
        for given in (set[str](), measured - self.descendants([cause])):
            confounded = self.cut(out_of={cause}).connected(cause, given)
            if found := self._mediators(cause, effect, measured - given - confounded, given):
                for name in sorted(found):
                    if name in found:
                        found = self._mediators(cause, effect, found - {name}, given) or found
                return FrontDoor(frozenset(found), frozenset(given))
        return None

    def _mediators(self, cause: str, effect: str, among: set[str], given: set[str]) -> set[str]:
        """The most of `among` with no back door to the effect, if they carry all of the effect."""
        while effect not in (graph := self.cut(out_of=among)).descendants([cause]):
            if not (confounded := among & graph.connected(effect, {cause, *given})):
                return among
            among = among - confounded
        return set()

    def identifies(self, effect: str, causes: Collection[str], given: Collection[str] = ()) -> bool:
        """Tell whether the measured nodes settle P(effect | do(causes), given), by any formula.

        The test is complete: it is IDC (Shpitser and Pearl, 2006), in Tian and Pearl's form (2002).
        The nodes that are asked about count as measured.
        """
        forced, seen = set(causes), set(given)
        for name in given:
            graph = self.cut(into=forced, out_of={name})
            if name not in graph.connected(effect, (forced | seen) - {name}):
                forced, seen = forced | {name}, seen - {name}
        hidden = self.hidden - forced - seen - {effect}
        whole = self.ancestors([effect, *seen]) - hidden
        left = self.cut(into=forced).ancestors([effect, *seen]) - forced - hidden
        while left:
            wanted, within = self._district({min(left)}, left, hidden), whole
            left -= wanted
            while within != wanted:
                district = self._district(wanted, within, hidden)
                if (above := self._ancestors_within(wanted, district, hidden)) == within:
                    return False
                within = above
        return True

    def _district(self, names: set[str], within: set[str], hidden: Container[str]) -> set[str]:
        """The nodes of `within` that hidden common causes join to `names`: their c-component."""

        def upward(name: str) -> Iterator[str]:
            return (parent for parent in self.parents[name] if parent in hidden)

        # A hidden node with nothing of `within` below it is a collider, which joins nothing.
        above = reach(within, upward)
        return within.intersection(
            reach(
                names,
                lambda name: (
                    *upward(name),
                    *(child for child in self.children[name] if name in hidden and child in above),
                ),
            )
        )

    def _ancestors_within(
        self, names: set[str], within: set[str], hidden: Container[str]
    ) -> set[str]:
        return within.intersection(
            reach(names, lambda n: (p for p in self.parents[n] if p in within or p in hidden))
        )
