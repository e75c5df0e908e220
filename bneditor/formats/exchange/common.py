"""What the conversions to and from other libraries share."""

import warnings
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bneditor.errors import Error, FileError, ModelError
from bneditor.formats.building import build
from bneditor.formats.draft import Draft, NodeDraft
from bneditor.formats.outgoing import Dialect, Outgoing
from bneditor.model.changes import Floats
from bneditor.model.network import Network
from bneditor.model.node import Node
from bneditor.model.rows import normalised
from bneditor.model.unrolling import unroll
from bneditor.model.variable import Kind


class MissingPackage(Error, ImportError):
    """An optional package isn't installed."""


def optional(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise MissingPackage(f"This needs {package}. Install it: pip install {package}") from error


def tables_for(
    program: str, network: Network, shown: Iterable[str] = ()
) -> list[tuple[Node, Floats]]:
    """Each node with its table, whose rows sum to 1 as they do in inference. Warns of the rest."""
    plain = unroll(network) if network.is_dynamic else network
    if faulty := [node.name for node in plain.nodes if node.definition.has_errors]:
        raise ModelError(f"The table of “{faulty[0]}” has an error, which {program} can't take.")
    # Nobody expects an object for computing to keep the looks of the canvas.
    keys = frozenset({"position", "colour", "display", "shows_table", "origins", *shown})
    try:
        out = Outgoing(plain, Dialect(program, list, list, keys, has_properties=False))
        tables = [(node, out.table(node)) for node in plain.nodes]
    except FileError as error:
        raise ModelError(error.cause) from None
    if plain is not network:
        out.notices.append(f"{program} gets {network.series.steps:,} steps, unrolled.")
    out.note_unshown(plain.name)
    for notice in out.written([]).notices:
        warnings.warn(notice, stacklevel=3)
    return [
        (node, normalised(table) if node.kind == Kind.CHANCE else table) for node, table in tables
    ]


class ObjectDraft(Draft):
    """Of another library's object, which has no lines or columns."""

    def __init__(self, name: str) -> None:
        super().__init__("")
        self.name = name

    def error(self, cause: str, at: int) -> FileError:
        return FileError(cause)

    def give_table(self, name: str, parents: Sequence[str], table: ArrayLike | None) -> NodeDraft:
        """The table has the parents' axes in order, and then the node's own."""
        node = self.attach(name, list(parents), 0)
        self.reserve(node)
        if table is not None:
            self.fill(node, np.array(table, np.float64).ravel(), 0)
        return node

    def network(self, program: str) -> Network:
        return build(self, program)
