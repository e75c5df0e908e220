"""The analyses, in the order of the menu. The first is in front when a file opens."""

from bneditor.ui.analyses.explanations import MostProbable, MostProbableOfSelected
from bneditor.ui.analyses.joint import Joint
from bneditor.ui.analyses.page import Analysis
from bneditor.ui.inference.posteriors import Posteriors

ANALYSES: tuple[type[Analysis], ...] = (
    Posteriors,
    Joint,
    MostProbable,
    MostProbableOfSelected,
)
