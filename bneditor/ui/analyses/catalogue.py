"""The analyses, in the order of the menu. The first is in front when a file opens."""

from bneditor.ui.analyses.credibility import HowSure
from bneditor.ui.analyses.decisions import OutcomeDistribution, ValueOfInformation, ValueOfTest
from bneditor.ui.analyses.diagnosis import Diagnosis
from bneditor.ui.analyses.entry_sensitivity import EntrySensitivity
from bneditor.ui.analyses.explanations import MostProbable, MostProbableOfSelected
from bneditor.ui.analyses.finding_sensitivity import FindingSensitivity
from bneditor.ui.analyses.influence import Influence
from bneditor.ui.analyses.joint import Joint
from bneditor.ui.analyses.page import Analysis
from bneditor.ui.analyses.posteriors import Posteriors
from bneditor.ui.analyses.reasons import WhyThisBelief
from bneditor.ui.analyses.scenarios import CompareScenarios
from bneditor.ui.analyses.troubleshooting import Troubleshooting
from bneditor.ui.analyses.versions import Versions

ANALYSES: tuple[type[Analysis], ...] = (
    Posteriors,
    Joint,
    MostProbable,
    MostProbableOfSelected,
    CompareScenarios,
    Diagnosis,
    Troubleshooting,
    WhyThisBelief,
    FindingSensitivity,
    EntrySensitivity,
    Influence,
    HowSure,
    ValueOfInformation,
    ValueOfTest,
    OutcomeDistribution,
    Versions,
)
