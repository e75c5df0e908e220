"""The parts that the steps of exact inference share: factors on show, a belief, a sum to ask."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bneditor.teaching.material import Material
from bneditor.teaching.notation import Fraction, Term
from bneditor.teaching.questions import NumberQuestion
from bneditor.teaching.steps import Cell, Place, Table
from bneditor.teaching.tables import Column, Panel, marginal, ratio, working_text
from bneditor.text import shortened

_MOST_FACTORS = 4
_MOST_SUMMED = 5


def asked_node(material: Material, selected: Sequence[int] = ()) -> int:
    """The last of the selected nodes, or else the last node without a finding."""
    nodes = range(len(material.network))
    return selected[-1] if selected else max(nodes, key=lambda v: (v not in material.known, v))


def range_text(material: Material, variables: Iterable[int]) -> str:
    """What goes under a Σ."""
    return ", ".join(shortened((material.names[each] for each in variables), _MOST_SUMMED))


def few(material: Material, factors: Sequence[Column]) -> list[Column]:
    """The factors. Of too many to show, the last are multiplied into one."""
    if len(factors) <= _MOST_FACTORS:
        return list(factors)
    rest = [factor.potential for factor in factors[_MOST_FACTORS - 1 :]]
    scope = list(dict.fromkeys(variable for each in rest for variable in each.scope))
    merged = Column(f"Π of {len(rest):,} more", material.product(scope, rest))
    return [*factors[: _MOST_FACTORS - 1], merged]


def factor_panels(
    material: Material, factors: Sequence[Column], place: Place = Place.LEFT
) -> tuple[list[Column], list[Panel]]:
    """A table for each factor. A heading in plain text becomes its title."""
    columns, panels = [], []
    for factor in few(material, factors):
        title = factor.heading if isinstance(factor.heading, str) else ""
        columns.append(replace(factor, heading="value") if title else factor)
        panels.append(Panel(title, columns[-1:], place))
    return columns, panels


def normalising(
    title: str, columns: Sequence[Column], heading: Term, total: str = "P(e)"
) -> list[Panel]:
    """The sum of the last column, and then the columns with that one divided by it."""
    divisor = marginal(f"sum, {total}", columns[-1])
    result = ratio(heading, columns[-1], divisor)
    return [Panel("", [divisor], Place.RIGHT), Panel(title, [*columns, result], Place.RIGHT)]


def posterior(name: str) -> tuple[Term, Term]:
    """The two sides of the equation that normalises."""
    return f"P({name} | e)", Fraction(f"P({name}, e)", "P(e)")


def entry_question(
    prompt: str, tables: Sequence[Table], slip: str = "", about: Sequence[int] = ()
) -> NumberQuestion | None:
    """Ask for the largest number in the last column of the last table.

    `slip` is said to one who gives the number to its left.
    """
    if not tables:
        return None
    last, column = tables[-1], len(tables[-1].headings) - 1
    rows = [row for row, at in last.sources if at == column and float(last.rows[row][at]) > 0]
    if not rows:
        return None
    asked = max(rows, key=lambda row: float(last.rows[row][column]))
    *_, before, value = last.rows[asked]
    hidden = replace(
        last,
        rows=[[*row[:-1], "?" * (index == asked)] for index, row in enumerate(last.rows)],
        sources={cell: made for cell, made in last.sources.items() if cell[1] != column},
    )
    return NumberQuestion(
        f"{prompt} Which number goes where the question mark is?",
        float(value),
        working_text(tables, Cell(len(tables) - 1, asked, column)),
        [(float(before), slip)] if slip else [],
        tables=[*tables[:-1], hidden],
        about=about,
    )


def belief_question(name: str, tables: Sequence[Table]) -> NumberQuestion | None:
    prompt = f"The belief in {name} comes next."
    return entry_question(prompt, tables, "That isn’t normalised: divide it by the sum.")
