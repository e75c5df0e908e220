"""The other words under which Ctrl+K finds a command."""

import re

from bneditor.ui.commands import Command

SYNONYMS = {
    "Set evidence": "finding observe observation instantiate hard case",
    "Soft evidence": "finding virtual uncertain jeffrey",
    "Rule out": "negative finding evidence exclude",
    "Retract": "clear remove reset findings evidence observations",
    "Intervene": "intervention causal manipulate control",
    "Unmeasured": "latent hidden unobserved confounder",
    "Back-door paths": "backdoor adjustment set confounders dagitty front door",
    "Causal effect": "treatment ate adjust confounding estimate identifiable",
    "Posterior beliefs": "marginals probabilities prior inference query update run monitor",
    "Joint posterior": "marginal distribution query",
    "(MAP)": "marginal maximum a posteriori",
    "(MPE)": "abduction configuration",
    "Most probable path": "viterbi",
    "Edit CPT": "conditional probability table probabilities cpd npt definition parameters",
    "Noisy-OR": "noisy or max leak canonical gate cpt",
    "Weighted": "ranked node weights cpt",
    "Formula": "equation expression function distribution cpt",
    "Probabilities": "cpt",
    "percentages": "percent",
    "Paste": "excel spreadsheet",
    "New node": "add create chance variable",
    "New decision": "add create action influence diagram",
    "New utility": "add create value cost benefit payoff",
    "New note": "add comment text annotation",
    "New frame": "add group box",
    "Link to": "add arc edge arrow connect",
    "Arc tool": "link edge arrow connect",
    "Reverse arc": "flip link edge",
    "Absorb": "marginalise sum out eliminate",
    "Delete": "remove",
    "Lay out": "layout arrange tidy automatic",
    "cases": "data csv excel dataset records",
    "Sample cases": "simulate generate",
    "Discretise": "discretisation bins intervals thresholds cut",
    "Learn the structure": "learning discovery hill climbing pc tan naive bayes data",
    "Learn the parameters": "learning fit train estimate cpts expectation maximisation data",
    "Cross-validate": "validation roc accuracy confusion calibration test",
    "Evidence impact": "explain explanation why which findings drove",
    "Predict": "classify batch",
    "Value of information": "voi evpi evppi survey worth",
    "Decision tornado (inputs nearest a threshold)": "one-way deterministic sensitivity robust",
    "Threshold of an input": "break-even breakeven price switch point one-way sensitivity",
    "Threshold map of two inputs": "two-way sensitivity strategy region",
    "Uncertain inputs (PSA, EVPI)": "probabilistic sensitivity evppi acceptability ceac plane",
    "Value of a test": "evsi sample information survey worth price",
    "Best policy": "solve optimal strategy maximum expected utility meu",
    "Sensitivity to findings": "evidence mutual information entropy",
    "scenario": "case what if",
    "Junction tree": "clique join tree jointree",
    "Propagate": "message passing belief propagation",
    "Moralise": "moralisation moral graph",
    "Triangulate": "triangulation chordal fill-in",
    "D-separation": "conditional independence dseparation",
    "Check the network": "checker problems errors warnings validate",
    "expectation": "constraint monotonic assertion",
    "Export network": "save genie xdsl netica hugin",
    "Import": "genie xdsl netica hugin",
    "Publish": "share interactive web page html form",
    "Export picture": "image png svg pdf",
    "Present": "presentation full screen fullscreen projector lecture",
    "Text size": "font zoom bigger",
    "Theme": "appearance mode colours",
    "Outline": "node list sidebar",
    "Inspector": "properties inference panel",
    "Over time": "dynamic dbn temporal",
    "Manual": "help documentation guide",
}
"""For each phrase, the words that also find a command with it in its title or its menu."""

_AMERICAN = (
    (r"(?<=\w{3}[iy])s(?=e|ation|ing)", "z"),
    (r"colour", "color"),
    (r"centre", "center"),
    (r"grey", "gray"),
)


def search_text(command: Command) -> str:
    """The title, then the menu, the synonyms, and the American spelling of each word."""
    named = f"{command.title}\n{command.menu.replace('/', ' ')}"
    text = " ".join([named, *(words for phrase, words in SYNONYMS.items() if phrase in named)])
    american = text.casefold()
    for british, spelling in _AMERICAN:
        american = re.sub(british, spelling, american)
    return text if american == text.casefold() else f"{text}\n{american}"
