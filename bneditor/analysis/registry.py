"""The list of analyses. An entry gives one its menu item, page, command and part in the report.

Functions are named and not imported, so that reading the list loads no numpy.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from bneditor.analysis.options import (
    CaseTable,
    Choice,
    Decision,
    Effect,
    Flag,
    Names,
    NodeName,
    Number,
    Option,
    OtherFile,
    Quantity,
    Target,
)
from bneditor.errors import ModelError

if TYPE_CHECKING:
    from bneditor.analysis.results import Result
    from bneditor.inference.engine import Engine
    from bneditor.job import Job


class NotApplicable(ModelError):
    """The model lacks what the analysis is about. The report then leaves the analysis out."""


class Group(StrEnum):
    LIKELY = "What is likely?"
    WRONG = "What is wrong?"
    DEPENDS = "What does a belief depend on?"
    CAUSES = "What does a cause do?"
    DECIDE = "What should be done?"
    SURE = "How sure is the decision?"
    DIFFERS = "What differs?"


@dataclass(frozen=True)
class Analysis:
    title: str
    group: Group
    function: str
    """As "module:name", in this package unless the module has its full name. It takes an
    `Engine`, `evidence`, `job` and the options' keys, and returns
    an answer with a method `result`."""
    options: tuple[Option, ...] = ()
    _: KW_ONLY
    command: str = ""
    summary: str = ""
    """For the command's help. Where analyses share a command, the first one gives it."""
    switch: str = ""
    """What picks it among those that share its command."""
    shortcut: str = ""
    in_report: bool = False
    takes_evidence: bool = True
    rows_in_text: int = 15
    """How many of a table's rows its command prints as plain text."""

    def result(self, engine: Engine, job: Job, **options: Any) -> Result:
        """Run the analysis under the evidence that the network holds."""
        keys = {option.key for option in self.options if option.of_result} & options.keys()
        shown = {key: options.pop(key) for key in keys}
        if "target" in options:
            options["target"], options["state"] = options["target"]
        if self.takes_evidence:
            options["evidence"] = engine.network.entered
        is_full = self.function.startswith("bneditor.")
        analyse = resolve_name(self.function if is_full else f"{__package__}.{self.function}")
        result: Result = analyse(engine, job=job, **options).result(**shown)
        return result


_TARGET = Target(
    "target", "the node whose belief interests you", flag="--target", label="Target", required=True
)
_BEFORE = Decision("before", "the first decision to know it", flag="--before", label="Known")
_OTHERWISE = Number(
    "otherwise",
    "how many cases the rows without a confidence are worth (default: exact)",
    "real",
    {"Other rows: exact": None}
    | {f"Other rows: {n:,} cases": n for n in (5, 10, 20, 50, 100, 1_000, 10_000)},
    flag="--otherwise",
    label="Other rows",
)
_SEED = Number("seed", "of the random numbers (default 0)", "whole", flag="--seed")

JOINT = Analysis(
    "Joint posterior of the selected nodes",
    Group.LIKELY,
    "joint_posterior:joint_posterior",
    (Names("names", "the nodes whose states you want together", label="Nodes", required=True),),
)
MPE = Analysis(
    "Most probable explanation (MPE)",
    Group.LIKELY,
    "most_probable_explanation:most_probable_explanation",
    shortcut="Ctrl+Shift+M",
)
MAP = Analysis(
    "Most probable states of the selected (MAP)",
    Group.LIKELY,
    MPE.function,
    (Names("over", "the nodes whose most probable states you want", label="Nodes", required=True),),
)
DIAGNOSIS = Analysis(
    "Diagnosis",
    Group.WRONG,
    "diagnosis:diagnose",
    (
        Names("hypotheses", "a hypothesis, in place of those marked", flag="--hypothesis"),
        Names("tests", "a test, in place of those marked", flag="--test"),
        Choice(
            "goal",
            "what the next test is for",
            {
                "Learn most overall": "all",
                "Tell the leaders apart": "leaders",
                "Confirm one": "leader",
            },
            label="Goal",
        ),
        Flag("goal", "tell the two leaders apart", "leaders", flag="--leaders"),
        Target("goal", "the hypothesis to confirm", flag="--confirm", excludes=("--leaders",)),
        Flag("per_cost", "rank by information per cost", flag="--per-cost", label="Per cost"),
    ),
    command="diagnose",
    summary="rank the hypotheses, and the tests to make next",
    shortcut="Ctrl+Shift+D",
    in_report=True,
)
TROUBLESHOOTING = Analysis(
    "Troubleshooting",
    Group.WRONG,
    "troubleshooting:troubleshoot",
    command="troubleshoot",
    summary="find the cheapest order of checks and repairs",
    in_report=True,
)
EVIDENCE_IMPACT = Analysis(
    "Evidence impact and conflict",
    Group.DEPENDS,
    "evidence_impact:explain_belief",
    (_TARGET,),
    command="explain",
    summary="show what each finding did to a belief, and which don't fit",
)
FINDING_SENSITIVITY = Analysis(
    "Sensitivity to findings",
    Group.DEPENDS,
    "finding_sensitivity:finding_sensitivity",
    (_TARGET,),
    command="sensitivity",
    summary="show which findings or table entries would move a belief",
    switch="--to findings",
)
PARAMETER_SENSITIVITY = Analysis(
    "Parameter sensitivity (tornado)",
    Group.DEPENDS,
    "parameter_sensitivity:parameter_sensitivity",
    (
        _TARGET,
        Number(
            "spread",
            "how far an entry varies, as a share of its distance from 0 or 1 (default 10%)",
            "probability",
            {f"Vary by {share:.0%}": share for share in (0.1, 0.25, 0.5)},
            flag="--spread",
            label="Spread",
            of_result=True,
        ),
        Flag(
            "certainties",
            "vary from 0 to 1, the entries of 0 and 1 too",
            flag="--whole-range",
            label="From 0 to 1",
            excludes=("--spread",),
        ),
        Number(
            "wanted",
            "a belief, to list the smallest changes of one entry that give it",
            "probability",
            flag="--reach",
            label="Reach",
            of_result=True,
        ),
    ),
    command="sensitivity",
    switch="--to entries",
)
DRIVERS = Analysis(
    "Drivers of a quantity (tornado)",
    Group.DEPENDS,
    "drivers:find_drivers",
    (
        Quantity("quantity", "by default the final total", flag="--target", label="Target"),
        Number(
            "percentile",
            "such as 95%, in place of the mean",
            "probability",
            {"Its mean": None}
            | {f"Its {p:.0%} point": p for p in (0.5, 0.8, 0.9, 0.95, 0.99, 0.05)},
            flag="--percentile",
            label="Statistic",
        ),
    ),
    command="drivers",
    summary="rank what drives a quantity, and what is to blame for a finding",
    in_report=True,
    rows_in_text=30,
)
INFLUENCE = Analysis(
    "Strength of influence",
    Group.DEPENDS,
    "strength_of_influence:strength_of_influence",
    (
        Choice(
            "measure",
            "the average or largest shift between rows, or the mutual information",
            {
                "Average shift in the table": "average",
                "Largest shift in the table": "largest",
                "Information, given the findings": "information",
            },
            flag="--measure",
            label="Measure",
        ),
    ),
    command="influence",
    summary="rank the arcs by their strength",
)
CREDIBLE_INTERVALS = Analysis(
    "Credible intervals",
    Group.DEPENDS,
    "credible_intervals:belief_interval",
    (
        _TARGET,
        _OTHERWISE,
        Number(
            "level",
            "the probability that an interval holds (default 0.9)",
            "probability",
            {f"{level:.0%}": level for level in (0.9, 0.95, 0.99, 0.8, 0.5)},
            flag="--level",
            label="Credibility",
        ),
        Number(
            "draws", "how often to draw the tables (default up to 2,000)", "whole", flag="--draws"
        ),
        _SEED,
    ),
    command="intervals",
    summary="give a belief's credible interval, and the rows to refine",
)
CAUSAL_EFFECT = Analysis(
    "Causal effect",
    Group.CAUSES,
    "bneditor.learning.causes.effect:analyse_effect",
    (
        NodeName("cause", "the cause, or exposure", "exposure", flag="--cause", label="Cause"),
        NodeName("effect", "the effect, or outcome", "outcome", flag="--effect", label="Effect"),
        Names("hidden", "a node to take as unmeasured", flag="--hidden"),
        Names("adjust_for", "a node to adjust for, in place of a minimal set", flag="--adjust"),
        CaseTable("cases", "a table to estimate the effect from", flag="--cases", label="Cases"),
        Number("seed", "of the bootstrap (default 0)", "whole", flag="--seed"),
    ),
    command="effect",
    summary="estimate a causal effect, and find what to adjust for",
    takes_evidence=False,
)
_solving = partial(Analysis, command="solve")
BEST_POLICY = _solving(
    "Best policy",
    Group.DECIDE,
    "best_policy:best_policy",
    summary="find the best decisions, and what information is worth",
    in_report=True,
    rows_in_text=64,
)
OUTCOMES = _solving(
    "Outcome distribution (risk profile)",
    Group.DECIDE,
    "outcome_distribution:outcome_distribution",
    switch="--outcomes",
    rows_in_text=16,
    in_report=True,
)
COST_EFFECTIVENESS = _solving(
    "Cost-effectiveness (frontier and ICERs)",
    Group.DECIDE,
    "cost_effectiveness:cost_effectiveness",
    (
        Number(
            "willingness_to_pay",
            "what a unit of the effect is worth, in place of its criterion's worth",
            "utility",
            flag="--willingness-to-pay",
            label="Willingness to pay",
        ),
        Effect("effect", "the criterion to set against the rest", flag="--effect", label="Effect"),
    ),
    switch="--cost-effectiveness",
    rows_in_text=128,
    in_report=True,
)
COHORT_TRACE = _solving(
    "Cohort trace",
    Group.DECIDE,
    "cohort_trace:cohort_trace",
    (
        Names("node", "the node to trace", label="Node"),
        Option("node", "the node to trace", flag="--of"),
        Decision("decision", "the decision whose options to trace", flag="--under"),
    ),
    switch="--trace",
    rows_in_text=128,
    in_report=True,
)
VALUE_OF_INFORMATION = _solving(
    "Value of information",
    Group.DECIDE,
    "value_of_information:information_values",
    (_BEFORE,),
    switch="--information",
    rows_in_text=64,
    in_report=True,
)
VALUE_OF_TEST = _solving(
    "Value of a test",
    Group.DECIDE,
    "value_of_test:value_of_test",
    (
        Target(
            "target",
            "the node that is the test, or that a new test is for",
            flag="--test",
            label="Node",
            required=True,
        ),
        *(
            Number(key, text, "probability", None, "90%", flag=f"--{key}", label=key.title())
            for key, text in (
                ("sensitivity", "how often a new test finds the state"),
                ("specificity", "how often a new test is clear without the state"),
            )
        ),
        Number(
            "price",
            "in units of utility; by default a drawn test's cost of observing",
            "utility",
            flag="--price",
            label="Price",
        ),
        _BEFORE,
    ),
    switch="--test",
    rows_in_text=64,
)
DECISION_TREE = _solving(
    "Decision tree",
    Group.DECIDE,
    "decision_tree:decision_tree",
    switch="--tree",
    in_report=True,
)
_OPTIONS_OF = Decision("decision", "whose options to show (default the first)", flag="--decision")
DECISION_TORNADO = _solving(
    "Decision tornado (inputs nearest a threshold)",
    Group.SURE,
    "decision_tornado:decision_tornado",
    switch="--tornado",
    in_report=True,
)
THRESHOLD = _solving(
    "Threshold of an input",
    Group.SURE,
    "thresholds:thresholds",
    (
        Option(
            "input",
            "give the thresholds of an input, such as Price",
            flag="--threshold",
            required=True,
        ),
        Number(
            "low",
            "where the chart starts, if not automatic",
            "utility",
            flag="--from",
            label="From",
        ),
        Number(
            "high", "where the chart ends, if not automatic", "utility", flag="--to", label="To"
        ),
        _OPTIONS_OF,
    ),
    switch="--threshold",
)
THRESHOLD_MAP = _solving(
    "Threshold map of two inputs",
    Group.SURE,
    "threshold_map:threshold_map",
    (
        Option(
            "input", "map what is best over this input and another", flag="--map", required=True
        ),
        Option("against", "the map's other input", flag="--against", required=True),
    ),
    switch="--map",
)
UNCERTAIN_INPUTS = _solving(
    "Uncertain inputs (PSA, EVPI)",
    Group.SURE,
    "uncertain_inputs:uncertain_inputs",
    (
        _OTHERWISE,
        Number(
            "draws",
            "how often to draw the inputs (default 1,000, or 200 with quantities)",
            "whole",
            {"Usual draws": None} | {f"{n:,} draws": n for n in (200, 1_000, 5_000, 20_000)},
            flag="--draws",
            label="Draws",
        ),
        _SEED,
        _OPTIONS_OF,
    ),
    switch="--uncertainty",
    in_report=True,
)
SCENARIOS = Analysis(
    "Compare scenarios",
    Group.DIFFERS,
    "scenario_comparison:compare_scenarios",
    (
        Names("scenarios", "by default all", flag="scenario"),
        Names("targets", "only this node", flag="--target"),
        Flag("stacked", "a chart for each node", flag="--stacked", label="Stacked", of_result=True),
    ),
    command="scenarios",
    summary="compare the scenarios that a file holds",
    takes_evidence=False,
)
VERSIONS = Analysis(
    "Compare two versions",
    Group.DIFFERS,
    "version_comparison:changes_since",
    (OtherFile("old", "the earlier version; evidence uses the names in FILE", flag="old"),),
    command="diff",
    summary="compare two versions of a network",
    rows_in_text=50,
)

ANALYSES = (
    *(JOINT, MPE, MAP),
    *(DIAGNOSIS, TROUBLESHOOTING),
    *(EVIDENCE_IMPACT, FINDING_SENSITIVITY, PARAMETER_SENSITIVITY, DRIVERS),
    *(INFLUENCE, CREDIBLE_INTERVALS),
    CAUSAL_EFFECT,
    *(
        BEST_POLICY,
        DECISION_TREE,
        OUTCOMES,
        COHORT_TRACE,
        COST_EFFECTIVENESS,
        VALUE_OF_INFORMATION,
        VALUE_OF_TEST,
    ),
    *(DECISION_TORNADO, THRESHOLD, THRESHOLD_MAP, UNCERTAIN_INPUTS),
    *(SCENARIOS, VERSIONS),
)
"""In the order of the menu."""
