"""The example networks that come with bneditor."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bneditor.errors import FileError

if TYPE_CHECKING:
    from bneditor.model.network import Network

_FOLDER = Path(import_module("bneditor.resources").__path__[0], "examples")


class Example(NamedTuple):
    name: str
    title: str
    summary: str

    @property
    def topic(self) -> str:
        """The part of the course that it belongs to."""
        return next(topic for topic, group in _COURSE.items() if self in group)

    @property
    def path(self) -> Path:
        return _FOLDER / f"{self.name}.bif"

    @property
    def cases(self) -> Path | None:
        """The table of cases that goes with it, if one does."""
        table = self.path.with_suffix(".csv")
        return table if table.exists() else None


_COURSE = {
    "First steps": (
        Example("burglary", "Burglary alarm", "Two neighbours call: how likely is a burglary?"),
        Example("pregnancy", "Pregnancy and heat", "Two nodes: reasoning from a sign to its cause"),
        Example("smoking", "Smoking and cancer", "Bayes' rule with three states"),
        Example("sprinkler", "Sprinkler", "One cause explains away another"),
    ),
    "Structure and inference": (
        Example("connections", "The three connections", "Serial, diverging and converging"),
        Example("forced-landing", "Forced landing", "Factorisation and d-separation"),
        Example("lung-cancer", "Lung cancer", "Observing is not intervening"),
        Example("simpson", "Simpson's paradox", "Better for every stone, yet worse overall"),
        Example("asia", "Asia", "The classic for learning how a network compiles"),
    ),
    "Diagnosis": (
        Example("cancer-risks", "Cancer risks", "Two causes, two signs and two expectations"),
        Example("sow", "Sow", "A risk factor, a hypothesis and its symptoms"),
        Example("mastitis", "Mastitis detection", "Sensors that can mislead"),
        Example("copier", "Copier", "Troubleshooting: what to try next, at what cost"),
    ),
    "Decisions and time": (
        Example("three-doors", "The three doors", "Why it pays to change your mind"),
        Example("three-doors-decision", "Keep or change?", "The three doors, as a decision"),
        Example("machine-wear", "Machine wear", "Over time: filtering, smoothing and prediction"),
        Example("hiv", "HIV therapy", "A cohort over 20 years: what does a life-year cost?"),
    ),
    "Quantities": (
        Example("cost-risk", "Cost risk", "Quantities: a budget, its risks and a contingency"),
        Example("reliability", "Pump station", "Times to failure, with a spare and a shared cause"),
        Example("incinerator", "Waste incinerator", "Continuous readings, and exact answers"),
    ),
    "Classifying and learning": (
        Example("naive-bayes", "Naive Bayes", "A spam filter that adds up clues"),
        Example("tastes", "Viewers' tastes", "A hidden class, learned from ratings"),
        Example("retrieval", "Retrieval by example", "Stored items, ranked by a query's features"),
    ),
}


def examples() -> list[Example]:
    """List the example networks, the simplest first."""
    return [each for group in _COURSE.values() for each in group]


def example(name: str) -> "Network":
    """Open one of `examples()` by its name, such as "asia"."""
    from bneditor.formats.files import load  # The start screen lists them before numpy loads.

    for known in examples():
        if known.name == name:
            return load(known.path)
    names = ", ".join(known.name for known in examples())
    raise FileError(f"There is no example named “{name}”. There are {names}.")
