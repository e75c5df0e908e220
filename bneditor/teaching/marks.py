"""Marks students' networks by the arcs and the expectations of a teacher's network."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from frozendict import frozendict

from bneditor.analysis.results import Column, Reportable, Result, Row, Table, to_csv
from bneditor.editing.checker import check
from bneditor.editing.expectations import Verdict, describe_expectation, judge_expectations
from bneditor.editing.problems import Severity
from bneditor.errors import Cancelled, Error, FileError, ModelError, NeedsConsent
from bneditor.formats.files import load
from bneditor.formats.storage import write_atomically
from bneditor.job import Job
from bneditor.model.expectations import BeliefExpectation, Expectation
from bneditor.model.findings import Finding
from bneditor.model.network import Network
from bneditor.teaching.costs import drawn_arcs
from bneditor.teaching.name_matching import matched_nodes, matched_states
from bneditor.text import counted

MAX_FILES = 10_000
_MOST_ERRORS = 3

File = str | os.PathLike[str]
_Arc = tuple[str, str, int]
"""A parent, its child, and the lag."""


@dataclass(frozen=True)
class Marked:
    """One student's network. Arcs read as "smoke → lung", in the rubric's names."""

    file: str
    points: int = 0
    """One for each arc of the rubric that it has, and each expectation that it meets."""
    out_of: int = 0
    """The rubric's arcs and expectations, and one more for each extra arc."""
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    reversed: tuple[str, ...] = ()
    """As the rubric has them. They are neither missing nor extra."""
    missing_nodes: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()
    """Nodes that were matched by a near spelling, or by their tables."""
    verdicts: tuple[Verdict, ...] = ()
    """One for each of the rubric's expectations."""
    problem: str = ""

    @property
    def mark(self) -> float | None:
        """From 0 to 100, or None if the file couldn't be read."""
        return round(100 * self.points / self.out_of, 1) if self.out_of else None


@dataclass(frozen=True)
class Marks(Reportable):
    rubric: Network
    students: tuple[Marked, ...]

    def result(self) -> Result:
        expected = [describe_expectation(each, self.rubric) for each in self.rubric.expectations]
        titles = ["File", "Mark", "Points", "Out of", "Missing arcs", "Extra arcs", "Reversed arcs"]
        titles += ["Missing nodes", "Guessed names", *expected, "Problem"]
        rows = []
        for each in self.students:
            score = (each.mark, each.points, each.out_of) if each.out_of else (None,) * 3
            lists = each.missing, each.extra, each.reversed, each.missing_nodes, each.guessed
            told = [f"{'Met' if v.holds else 'Not met'}. {v.detail}" for v in each.verdicts]
            told = told or [""] * len(expected)
            rows.append(Row([each.file, *score, *map("; ".join, lists), *told, each.problem]))
        unread = sum(each.mark is None for each in self.students)
        sentence = f"Marked {counted(len(rows) - unread, 'network')}."
        sentence += f" {counted(unread, 'file')} couldn’t be read." * bool(unread)
        return Result("Marks", sentence, [Table("Marks", list(map(Column, titles)), rows)])

    def save(self, path: File) -> None:
        """Write a CSV file, with a row for each student."""
        write_atomically(Path(path), to_csv(*self.result().tables).encode("utf-8-sig"))


def mark_networks(
    files: File | Iterable[File],
    rubric: Network,
    *,
    skip: File | None = None,
    job: Job | None = None,
) -> Marks:
    """Mark files, or all that are in folders, by the arcs and expectations of `rubric`.

    A file that can't be read gets a row that says why, and no mark. `skip` is the rubric's own
    file, should it lie in one of the folders.
    """
    job, own = job or Job(), Path(skip).resolve() if skip else None
    if not (drawn_arcs(rubric) or rubric.expectations):
        raise ModelError("The rubric has no arcs and no expectations to mark by.")
    paths = _listed([files] if isinstance(files, str | os.PathLike) else files, own)
    students = []
    for done, (path, name) in enumerate(paths.items()):
        job.report("Marking", done, len(paths))
        try:
            try:
                network, problem = load(path), ""
            except NeedsConsent as refusal:
                network = load(path, accept_changes=True)
                problem = f"It was opened with changes. {refusal.changes}"
            found = check(replace(network, expectations=()))
            errors = [each.message for each in found if each.severity == Severity.ERROR]
            problem = " ".join([problem, *errors[:_MOST_ERRORS]]).strip()
            students.append(replace(_marked(name, network, rubric, job), problem=problem))
        except Cancelled:
            raise
        except Error as error:
            students.append(Marked(name, problem=str(error)))
    return Marks(rubric, tuple(students))


def _listed(files: Iterable[File], rubric: Path | None) -> dict[Path, str]:
    """Each file with its name in the marks. Hidden files, CSVs and the rubric are skipped."""
    paths, given = {}, list(map(Path, files))
    for path in given:
        if not path.is_dir():
            paths[path] = path.as_posix()
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
            for each in (Path(folder, name) for name in sorted(names) if name[0] != "."):
                if each.suffix.lower() != ".csv" and each.is_file() and each.resolve() != rubric:
                    paths[each] = (each if given[1:] else each.relative_to(path)).as_posix()
            if len(paths) > MAX_FILES:
                raise FileError(f"There are more than {MAX_FILES:,} files to mark.")
    if not paths:
        raise FileError("There are no files to mark.")
    return paths


def _marked(file: str, network: Network, rubric: Network, job: Job) -> Marked:
    names, guessed = matched_nodes(rubric, network)
    ours = {theirs: name for name, theirs in names.items()}

    def named(name: str) -> str:
        return ours.get(name) or f"“{network[name].label}”"

    def texts(arcs: Iterable[_Arc]) -> tuple[str, ...]:
        return tuple(f"{a}{f' [t-{lag}]' * bool(lag)} → {b}" for a, b, lag in arcs)

    wanted = dict.fromkeys(drawn_arcs(rubric))
    # A rubric without arcs leaves the structure to the student.
    drawn = dict.fromkeys((named(a), named(b), lag) for a, b, lag in drawn_arcs(network) if wanted)
    absent = [arc for arc in wanted if arc not in drawn]
    added = dict.fromkeys(arc for arc in drawn if arc not in wanted)
    turned = dict.fromkeys((a, b, lag) for a, b, lag in absent if (b, a, lag) in added)
    extra = [(a, b, lag) for a, b, lag in added if (b, a, lag) not in turned]
    verdicts = _verdicts(network, rubric, names, job)
    return Marked(
        file,
        len(wanted) - len(absent) + sum(verdict.holds for verdict in verdicts),
        len(wanted) + len(extra) + len(verdicts),
        texts(arc for arc in absent if arc not in turned),
        texts(extra),
        texts(turned),
        tuple(name for name in rubric if name not in names),
        tuple(f"“{network[names[name]].label}” for {name}" for name in guessed),
        verdicts,
    )


def _verdicts(
    network: Network, rubric: Network, names: Mapping[str, str], job: Job
) -> tuple[Verdict, ...]:
    translated, verdicts = {}, {}
    for each in rubric.expectations:
        try:
            translated[each] = _translated(each, rubric, network, names)
        except ModelError as error:
            verdicts[each] = Verdict(each, False, f"It can't be tested. {error}")
    job.check()
    judged = judge_expectations(replace(network, expectations=tuple(translated.values())))
    for each, verdict in zip(translated, judged, strict=True):
        verdicts[each] = verdict._replace(expectation=each)
    return tuple(verdicts[each] for each in rubric.expectations)


def _translated(
    expected: Expectation, rubric: Network, network: Network, names: Mapping[str, str]
) -> Expectation:
    """The expectation in the student's names."""

    def node(name: str) -> str:
        if name not in names:
            raise ModelError(f"No node matches “{name}”.")
        return names[name]

    def states(name: str, *wanted: str) -> tuple[str, ...]:
        pairs = matched_states(rubric[name].variable, network[node(name)].variable)
        if lacking := [state for state in wanted if state not in pairs]:
            raise ModelError(f"No state of “{node(name)}” matches “{lacking[0]}”.")
        return tuple(pairs[state] for state in wanted)

    def finding(name: str, found: Finding) -> Finding:
        if isinstance(found, str):
            return states(name, found)[0]
        if type(found) is not tuple:
            return found
        weights = dict(zip(states(name, *rubric[name].states), found, strict=False))
        if len(weights) != len(theirs := network[node(name)].states):
            raise ModelError(f"“{node(name)}” has states that the likelihood doesn’t cover.")
        return tuple(weights[state] for state in theirs)

    findings = frozendict({node(n): finding(n, found) for n, found in expected.findings.items()})
    if isinstance(expected, BeliefExpectation):
        (state,) = states(expected.node, expected.state)
        return replace(expected, node=node(expected.node), state=state, findings=findings)
    return replace(
        expected,
        cause=node(expected.cause),
        effect=node(expected.effect),
        cause_order=states(expected.cause, *expected.cause_order),
        effect_order=states(expected.effect, *expected.effect_order),
        findings=findings,
    )
