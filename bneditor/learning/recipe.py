"""The recipe that a network was learned by: run again on other cases, or written as Python."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pprint import pformat
from textwrap import indent
from typing import Any

from bneditor.errors import ModelError
from bneditor.formats.cases.reader import CaseSource, read_cases
from bneditor.formats.cases.table import Cases
from bneditor.job import Job
from bneditor.learning.cases.choices import Choices, require_known
from bneditor.learning.cases.prepare import unlearned
from bneditor.learning.cases.records import option_defaults
from bneditor.learning.parameters.clusters import cluster
from bneditor.learning.parameters.fit import fit
from bneditor.learning.parameters.rules import is_fittable
from bneditor.learning.structure.learn import accept_proposal, propose_arcs
from bneditor.learning.structure.merge import keeps_parents
from bneditor.learning.structure.options import Arc, split_options
from bneditor.learning.structure.proposal import Proposal
from bneditor.learning.validation.leakage import without_learned_rows
from bneditor.model.edits import change_variable
from bneditor.model.graph import reach
from bneditor.model.learning_record import SearchRecord, thawed
from bneditor.model.network import Network, Source
from bneditor.model.node import Node
from bneditor.text import quoted_list


def recipe_of(network: Network) -> dict[str, Any]:
    """Give the options that the network was learned with, as `relearn` takes them.

    Those of a later `fit` are under "tables".
    """
    record, search = network.learning_record, network.learning_record.search
    if search is None and record.tables is None and record.clusters is None:
        raise ModelError("This network wasn't learned from cases, and so has no recipe.")
    options: dict[str, Any] = {}
    if _is_wholly_learned(network):
        options |= {**(record.choices or {}), **(record.clusters or {})}
        options["only"] = tuple(each.heading for each in record.columns.values())
        options.pop("leave_out", None)
    else:
        options |= {"where": record.where} if record.where else {}
        options |= {} if record.tables is None else {"tables": record.tables}
    if search is not None:
        named = {key: getattr(search, key) for key in ("target", "required", "forbidden", "tiers")}
        options |= {key: value for key, value in named.items() if value}
        options |= {**search.options, **search.fitting, "seed": search.seed}
    return dict(thawed(options))


def relearn(
    network: Network, cases: CaseSource, *, job: Job | None = None, **changes: Any
) -> Network:
    """Learn the network again from other cases, by its recipe. `changes` add to its options.

    States and thresholds are found afresh, unless nodes were made, changed, locked or fitted apart
    from the arcs. Locked tables, arcs that were drawn or removed by hand, positions and notes
    always stay. `.source.notices` says what was assumed.
    """
    options, table = recipe_of(network), read_cases(cases, job=job)
    for name, new in changes.items():
        old = options.get(name)
        options[name] = {**old, **new} if isinstance(old, dict) and isinstance(new, dict) else new
    if "missing" in changes:
        marks = Choices(changes["missing"])
        options["missing"] = marks.marks_with(network.learning_record.missing)
        options["missing_in"] = {**options.get("missing_in", {}), **marks.missing_in}
    is_fresh = _is_wholly_learned(network) and "tables" not in options
    learned, notices = (_afresh if is_fresh else _in_place)(network, table, options, job or Job())
    return replace(learned, source=Source(notices=tuple(dict.fromkeys(notices))))


def recipe_script(
    network: Network,
    cases: str | PathLike[str] = "cases.csv",
    network_file: str | PathLike[str] = "network.bif",
    **reading: Any,
) -> str:
    """Write a Python script that learns the network from the file `cases`, read with `reading`.

    The script opens `network_file` only if part of the network was made by hand.
    """
    options, record = recipe_of(network), network.learning_record
    lines = ["import bneditor", "", _call("cases", "read_cases", repr(fspath(cases)), reading)]
    is_edited = record.search is not None and set(network.arcs()) != set(record.search.found)
    if is_edited or not _is_wholly_learned(network):
        lines += [
            *_kept_by_file(network),
            _call("network", "load", repr(fspath(network_file)), {}),
            _call("network", "relearn", "network, cases", options),
        ]
    elif record.clusters is None:
        lines.append(_call("network", "learn_structure", "cases", options))
    else:
        lines.append(_call("network", "cluster", "cases", options) + ".network")
    return "\n".join(lines) + "\n"


def _kept_by_file(network: Network) -> Iterator[str]:
    """Yield comments on the parts of the recipe that the network's file holds."""
    record, arcs = network.learning_record, set(network.arcs())
    search, columns = record.search or SearchRecord(), record.columns
    numeric = [node for node in network.nodes if node.name in columns and node.variable.bounds]
    numeric = [] if _is_wholly_learned(network) else numeric
    learned = (arc for arc in arcs if set(arc) <= set(search.nodes))
    parts = {
        "Columns": [each.heading for each in columns.values()],
        "Thresholds": {node.name: (node.variable.bounds or ())[1:-1] for node in numeric},
        "Missing": record.missing,
        "Missing in": {each.heading: each.missing for each in columns.values() if each.missing},
        "Locked or fixed": [node.name for node in network.nodes if _is_held(node)],
        "Arcs added": sorted(set(learned) - set(search.found)),
        "Arcs removed": sorted(set(search.found) - arcs),
    }
    yield "# The network's file has the rest of the recipe."
    for title, part in parts.items():
        text = pformat(thawed(part), width=54, compact=True, sort_dicts=False) if part else ""
        yield from (f"# {line}" for line in f"{title}: {text}".splitlines() if part)


def _call(result: str, function: str, first: str, options: Mapping[str, Any]) -> str:
    start = f"{result} = bneditor.{function}("
    if len(line := ", ".join([first, *(f"{k}={v!r}" for k, v in options.items())])) < 50:
        return f"{start}{line})"
    written = (
        f"{k}={pformat(v, width=54, compact=True, sort_dicts=False)}" for k, v in options.items()
    )
    return "\n".join([start, *(indent(f"{each},", "    ") for each in (first, *written)), ")"])


def _is_wholly_learned(network: Network) -> bool:
    """Whether one call made it all from a table, and at most its arcs have changed since."""
    record, search = network.learning_record, network.learning_record.search
    if record.choices is None or record.tables is not None or any(map(_is_held, network.nodes)):
        return False
    if search is None:
        is_star = len(set(network.arcs())) == len(record.columns) == len(network) - 1
        return record.clusters is not None and is_star
    return set(network) == set(search.nodes)


def _is_held(node: Node) -> bool:
    """Whether learning leaves some of its numbers alone."""
    rows = node.cpd.stored
    is_locked = rows is not None and rows.locks is not None
    return is_locked or (keeps_parents(node) and not is_fittable(node.cpd.rule))


def _afresh(
    network: Network, table: Cases, options: dict[str, Any], job: Job
) -> tuple[Network, tuple[str, ...]]:
    if (search := network.learning_record.search) is not None:
        fitting = {
            key: options.pop(key) for key in option_defaults(accept_proposal) if key in options
        }
        proposal = propose_arcs(table, job=job, **options)
        arcs = _as_edited(network, search, proposal, ())
        fresh = accept_proposal(proposal, None, arcs, job=job, **fitting)
        notices = proposal.notices
    else:
        found = cluster(table, job=job, **options)
        fresh, notices = found.network, found.notices
    if set(fresh) != set(network):
        lost = quoted_list(sorted(set(network) ^ set(fresh)))
        raise ModelError(" ".join([f"These cases give other nodes: {lost}.", *notices]))
    # Without parents, no table grows while the states change.
    network = network.replacing(replace(n, cpd=unlearned((n.variable,))) for n in network.nodes)
    for node in fresh.nodes:
        if node.variable != (old := network[node.name].variable):
            sources = tuple((old.states.index(s),) if s in old.states else () for s in node.states)
            network = change_variable(network, node.name, node.variable, sources)
    nodes = (replace(network[node.name], cpd=node.cpd) for node in fresh.nodes)
    return replace(network.replacing(nodes), learning_record=fresh.learning_record), notices


def _in_place(
    network: Network, table: Cases, options: dict[str, Any], job: Job
) -> tuple[Network, tuple[str, ...]]:
    search, tables = network.learning_record.search, options.pop("tables", None)
    notices: tuple[str, ...] = ()
    seed = options.pop("seed", None)
    fitting = {key: options.pop(key) for key in option_defaults(accept_proposal) if key in options}
    structure, choices = split_options(options)
    if structure and search is None:
        raise ModelError("This network's arcs weren't learned, so it takes no option for arcs.")
    blank, is_update = without_learned_rows(network), (tables or {}).get("update")
    kept = [network[name] for name in (tables or {}).get("locked", ())]
    seen = {*network.learning_record.columns, *(search.nodes if search else ())}
    if set(network) <= seen and not is_update:
        # Rows that no new case reaches mustn't keep what the old cases said.
        reset = (blank[node.name] for node in network.nodes if not _is_held(node))
        network = network.replacing(reset).replacing(kept)
    if search is not None and not is_update:
        only = replace(choices, only=search.nodes or choices.only).as_arguments()
        proposal = propose_arcs(table, seed or 0, network=blank, job=job, **structure, **only)
        fixed = {node.name for node in (*kept, *filter(keeps_parents, network.nodes))}
        arcs = _as_edited(network, search, proposal, fixed)
        network = accept_proposal(proposal, network, arcs, job=job, **fitting).replacing(kept)
        notices = proposal.notices
    if tables is not None or search is None:
        given = {**(tables or {}), **({} if search else fitting)}
        given |= {} if search or seed is None else {"seed": seed}
        require_known(given, list(option_defaults(fit)))
        fitted = fit(network, table, job=job, choices=choices, **given)
        network, notices = fitted.network, notices + fitted.notices
    return network, notices


def _as_edited(
    network: Network, search: SearchRecord, proposal: Proposal, kept: Collection[str]
) -> list[Arc]:
    """Make the same changes to the proposed arcs as were made by hand to those once found."""
    present, found, names = set(network.arcs()), set(search.found), proposal.cases.names
    removed = found - present
    parents: dict[str, list[str]] = {name: [] for name in (*network, *names)}
    free = set(names) - set(kept)
    for parent, child in network.arcs():
        if (parent, child) not in found or child not in free or parent not in names:
            parents[child].append(parent)
    for parent, child in (arc.ends for arc in proposal.arcs):
        is_wanted = child in free and (parent, child) not in removed
        if is_wanted and child not in reach([parent], parents.__getitem__):
            parents[child].append(parent)
    return [(each, child) for child in names for each in parents[child] if each in names]
