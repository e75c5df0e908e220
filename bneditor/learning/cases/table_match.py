"""Matches a whole table to a network."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from frozendict import frozendict

from bneditor.arrays import Floats
from bneditor.errors import Error, FileError, ModelError
from bneditor.formats.cases.numbers import decimal_mark_of
from bneditor.formats.cases.table import COUNTS_NAME, Cases
from bneditor.job import Job
from bneditor.learning.cases.choices import MISSING_MARKS, Choices
from bneditor.learning.cases.column_spec import (
    ColumnProfile,
    ColumnSpec,
    Use,
    spec_for_node,
    survey_of,
    without_unseen,
)
from bneditor.learning.cases.conventions import counts_column, na_marks_gaps
from bneditor.learning.cases.new_variables import inferred_spec
from bneditor.learning.cases.records import (
    column_record,
    predictor_search,
    range_notice,
    recalled,
    record_in,
)
from bneditor.learning.cases.row_filter import AbsentColumn, passing_rows
from bneditor.learning.cases.spelling import name_key
from bneditor.model.learning_record import ColumnRecord, LearningRecord, plain
from bneditor.model.network import Network
from bneditor.model.variable import Kind, Variable, unused_name
from bneditor.text import quoted_list, with_commas

Question = tuple[Choices, Variable | str]
"""All that a column's meaning hangs on: the choices, and its node or the name for a new one."""


@dataclass(frozen=True, eq=False)
class Matching:
    table: Cases
    """The rows of `source` that pass the filter."""
    network: Network
    choices: Choices
    """The user's, filled in from the network's record and from the table."""
    meanings: tuple[ColumnSpec, ...]
    """One for each column."""
    questions: tuple[Question, ...]
    surveys: tuple[ColumnProfile, ...]
    source: Cases
    asked: Choices
    """The choices as the user gave them."""
    filter_notices: tuple[str, ...]

    @cached_property
    def first_unknown(self) -> tuple[int, int] | None:
        """The row and the column of the first value that has no meaning."""
        found = (
            (int(meaning.unknown_rows[0]), index)
            for index, meaning in enumerate(self.meanings)
            if len(meaning.unknown_rows)
        )
        return min(found, default=None)

    @cached_property
    def unknown(self) -> FileError | None:
        if self.first_unknown is None:
            return None
        others = sum(len(meaning.unknown_rows) for meaning in self.meanings) - 1
        more = f" {others:,} more {'cell is' if others == 1 else 'cells are'} unknown."
        return self.error_at(*self.first_unknown, more if others else "")

    @cached_property
    def notices(self) -> tuple[str, ...]:
        """What holds for several columns is said once."""
        columns: dict[str, list[str]] = defaultdict(list)
        for meaning in self.meanings:
            for notice in meaning.notices:
                start = f"In “{meaning.column.name}”"
                columns[notice.removeprefix(start)] += [meaning.column.name] * (start in notice)
        said = (f"In {quoted_list(names)}{end}" if names else end for end, names in columns.items())
        return *self.table.notices, *self.filter_notices, *said, *self._against_record()

    @cached_property
    def cases(self) -> Cases:
        """With a column for each variable. Raises `FileError` if a value is unknown."""
        if self.unknown is not None:
            raise self.unknown
        counted = [meaning.counts for meaning in self.meanings if meaning.counts is not None]
        return Cases(
            tuple(meaning.coded for meaning in self.meanings if meaning.variable is not None),
            counted[0] if counted else self.table.counts,
            self.table.lines,
            self.notices,
            record=self.record,
        )

    @cached_property
    def record(self) -> LearningRecord | None:
        """How the columns were read. None if they were variables from the start."""
        earlier, choices = self.table.record, self.choices
        columns: dict[str, ColumnRecord] = {}
        for meaning, survey in zip(self.meanings, self.surveys, strict=True):
            if meaning.variable is None:
                continue
            if meaning.column.declared is None:
                columns[meaning.variable.name] = column_record(meaning, survey, choices)
            elif earlier is not None and meaning.column.name in earlier.columns:
                columns[meaning.variable.name] = earlier.columns[meaning.column.name]
        if earlier is not None:
            return replace(earlier, columns=frozendict(columns))
        if not columns:
            return None
        usual = choices.missing == MISSING_MARKS and self.network.learning_record.missing is None
        return LearningRecord(
            frozendict(columns),
            None if usual else tuple(choices.missing),
            choices.decimal,
            None if choices.counts == COUNTS_NAME else choices.counts,
            tuple(name for name in choices.leave_out if name not in self.network),
            where=choices.where,
            choices=None if self.network else plain(self.asked.as_arguments()),
        )

    def numbers(self) -> dict[str, Floats]:
        """Give each row's own number, for the numeric nodes."""
        numeric = (each for each in self.meanings if each.numbers is not None)
        return {each.coded.name: each.row_numbers for each in numeric}

    def error_at(self, row: int, index: int, more: str = "") -> FileError:
        """Say why the value in this row of the column at `index` is unknown."""
        cause = self.meanings[index].complaint(row) + more
        return FileError(cause, self.table.line(row), index + 1)

    def unmatched(self, targets: Collection[str] = ()) -> list[str]:
        """Report columns without nodes, and nodes whose columns are absent, but for `targets`."""
        left_out = self.choices.leave_out
        spare = [each.column.name for each in self.meanings if each.use is Use.LEFT_OUT]
        used = {*targets, *(each.variable.name for each in self.meanings if each.variable)}
        absent = [
            column.heading
            for name, column in record_in(self.network, self.choices).columns.items()
            if name not in used and name not in left_out and column.heading not in left_out
        ]
        lists = {
            "These columns have no node, and aren't used": [n for n in spare if n not in left_out],
            "These columns were learned from, but are absent and count as missing": absent,
        }
        return [f"{words}: {with_commas(names)}." for words, names in lists.items() if names]

    def _against_record(self) -> list[str]:
        columns, notices = record_in(self.network, self.choices).columns, []
        for meaning, survey in zip(self.meanings, self.surveys, strict=True):
            name = meaning.variable.name if meaning.variable else ""
            is_numeric = meaning.use in (Use.INTERVALS, Use.QUANTITY)
            if is_numeric and name in columns and columns[name].span:
                notices += range_notice(meaning, survey, columns[name].span)
        if self.asked.where == "" and (where := record_in(self.network, self.choices).where):
            with suppress(Error):
                if not passing_rows(self.table, replace(self.choices, where=where))[0].all():
                    notices.append(f"Some rows fail the filter {where} of the network's recipe.")
        return notices


def match(
    table: Cases,
    network: Network,
    choices: Choices,
    job: Job,
    *,
    only_nodes: bool = False,
    earlier: Matching | None = None,
) -> Matching:
    """Work out what each column means.

    With `only_nodes`, a column without a node is left out. `earlier` spares repeating work.
    """
    source, asked = table, choices
    nodes, choices = _settled(table, network, asked)
    table, said = _filtered(source, choices, is_asked=asked.where is not None)
    if earlier is not None and earlier.source is source and _same_rows(earlier.table, table):
        table = earlier.table
    meanings, questions, surveys = [], [], []
    search = predictor_search(record_in(network, choices))
    inputs = set(search.nodes) - {search.target} if search else set()
    for index, column in enumerate(table.columns):
        job.report("Matching the columns", index, len(table.columns))
        name = nodes.get(column.name) or unused_name(column.name, network)
        question = choices.among([column.name]), network[name].variable if name in network else name
        if earlier is not None and earlier.table is table and earlier.questions[index] == question:
            surveys.append(earlier.surveys[index])
            meanings.append(earlier.meanings[index])
        else:
            surveys.append(survey_of(column, question[0]))
            meaning = _meaning(surveys[-1], question[1], only_nodes)
            meanings.append(without_unseen(meaning, surveys[-1]) if name in inputs else meaning)
        questions.append(question)
    found = tuple(meanings), tuple(questions), tuple(surveys)
    return Matching(table, network, choices, *found, source, asked, said)


def chosen_rows(table: Cases, network: Network, choices: Choices) -> tuple[Cases, Choices]:
    """Apply the filter in `choices`, for work whose results go row by row with the table.

    A filter that the network remembers drops no row here. The choices that are returned have none.
    """
    if choices.where:
        table, said = _filtered(table, _settled(table, network, choices)[1], is_asked=True)
        table = replace(table, notices=(*table.notices, *said))
    return table, replace(choices, where="")


def chosen_parts(parts: Iterable[Cases], network: Network, choices: Choices) -> Iterator[Cases]:
    """Do as `chosen_rows` does, for a table that is read in parts."""
    rows = 0
    for part in parts:
        if choices.where:
            part = part.keeping(passing_rows(part, _settled(part, network, choices)[1])[0])
        rows += len(part)
        yield part
    if choices.where and not rows:
        raise ModelError(f"No row passes the filter {choices.where}.")


def _settled(table: Cases, network: Network, choices: Choices) -> tuple[dict[str, str], Choices]:
    """Give each column's node, and the choices filled in from the record and the table."""
    for name in choices.columns_named():
        table[name]  # Raises if there is no such column.
    nodes = nodes_of(table, network, choices)
    choices = _completed(table, network, recalled(table, network, choices, nodes), nodes)
    if choices.only is not None:
        for name in sorted(set(choices.only) - set(nodes.values())):
            table[name]
        wanted = {*choices.only, choices.counts}
        others = (n for n in table.names if n not in wanted and nodes.get(n, n) not in wanted)
        choices = replace(choices, leave_out=dict.fromkeys([*choices.leave_out, *others]))
    return nodes, choices


def _filtered(table: Cases, choices: Choices, is_asked: bool) -> tuple[Cases, tuple[str, ...]]:
    try:
        passing, said = passing_rows(table, choices)
    except AbsentColumn:
        if is_asked:
            raise
        return table, (f"The network's filter {choices.where} isn't applied: a column is absent.",)
    if len(table) and not passing.any():
        whose, remedy = ("the", "") if is_asked else ("the network's", " Give an empty filter.")
        raise ModelError(
            " ".join([f"No row passes {whose} filter {choices.where}.", *said[1:]]) + remedy
        )
    return table.keeping(passing), said


def _same_rows(first: Cases, second: Cases) -> bool:
    return len(first) == len(second) and np.array_equal(first.lines, second.lines)  # type: ignore[arg-type]


def nodes_of(table: Cases, network: Network, choices: Choices) -> dict[str, str]:
    """Find each column's node: as chosen, as remembered or by its name, else by a name like it."""
    unused = {*choices.leave_out, choices.counts}
    nodes = {column: node for column, node in choices.nodes.items() if column not in unused}
    taken = set(nodes.values())
    if len(taken) < len(nodes):
        raise ModelError("Two columns are given the same node.")
    free = [name for name in table.names if name not in nodes and name not in unused]
    columns = record_in(network, choices).columns
    headings = {each.heading: name for name, each in columns.items() if name in network}
    alike: dict[str, set[str]] = defaultdict(set)
    labels = ((text, node.name) for node in network.nodes for text in (node.caption, node.label))
    for text, name in [*headings.items(), *labels]:
        alike[name_key(text)].add(name)
        alike[name_key(name)].add(name)
    raw = {name for name in free if table[name].declared is None}
    by_heading = {name: {headings[name]} for name in headings if name in raw}
    by_name = {name: {name} for name in free if name in network}
    # After renames, one text may be a node's old heading and another's new name.
    newer = sum(name in columns for name in by_name) > len(by_heading)
    exact = (by_name, by_heading) if newer else (by_heading, by_name)
    for candidates in (*exact, {name: alike[name_key(name)] for name in free}):
        for name, found in candidates.items():
            if name not in nodes and len(found := found - taken) == 1:
                nodes[name] = found.pop()
                taken.add(nodes[name])
    return nodes


def _completed(table: Cases, network: Network, choices: Choices, nodes: dict[str, str]) -> Choices:
    counts = counts_column(table, {*nodes, *choices.columns_named()})
    undeclared = [column for column in table.columns if column.declared is None]
    decimal = choices.decimal or decimal_mark_of(undeclared) or record_in(network, choices).decimal
    keys = [name for name in (choices.sequence, choices.time) if name and name not in nodes]
    return replace(
        choices,
        missing=(
            *choices.missing,
            *["NA"] * ("NA" not in choices.missing and na_marks_gaps(undeclared)),
        ),
        counts=choices.counts or counts,
        decimal=decimal,
        leave_out=[*choices.leave_out, *keys],
    )


def _meaning(survey: ColumnProfile, node: Variable | str, only_nodes: bool) -> ColumnSpec:
    column, choices = survey.column, survey.choices
    if choices.counts is not None:
        counts = np.append(survey.numbers, np.nan)[column.codes]
        notice = f"“{column.name}” says how many cases each row stands for."
        return ColumnSpec(column, Use.COUNTS, counts=counts, notices=(notice,))
    if choices.leave_out or (isinstance(node, Variable) and node.kind is Kind.UTILITY):
        return ColumnSpec(column, Use.LEFT_OUT)
    if isinstance(node, Variable):
        return spec_for_node(survey, node, _overruled(column.name, choices, node))
    return ColumnSpec(column, Use.LEFT_OUT) if only_nodes else inferred_spec(survey, node)


def _overruled(column: str, choices: Choices, node: Variable) -> tuple[str, ...]:
    """A notice, if the column was to be cut or kept in a way that its node doesn't allow."""
    inner = list((node.bounds or ())[1:-1])
    if column in choices.named_quantities:
        fits = node.is_quantity
    elif column in choices.cut:
        cut = choices.cut[column]
        fits = cut > len(inner) > 0 if isinstance(cut, int) else sorted(cut) == inner
    else:
        fits = column not in choices.keep or node.bounds is None
    return () if fits else (f"“{column}” has a node, and so is read into that node's states.",)
