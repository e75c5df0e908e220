"""Rules that write a table. A new kind is one module, imported and listed here."""

from collections.abc import Mapping

from bneditor.model.definition import Generator
from bneditor.model.generators.deterministic import Deterministic
from bneditor.model.generators.formula import Formula
from bneditor.model.generators.noisy_max import NoisyMax
from bneditor.model.generators.ranked import Ranked

__all__ = ["GENERATORS", "Deterministic", "Formula", "NoisyMax", "Ranked"]

GENERATORS: Mapping[str, type[Generator]] = {
    NoisyMax.kind: NoisyMax,
    Deterministic.kind: Deterministic,
    Ranked.kind: Ranked,
    Formula.kind: Formula,
}
