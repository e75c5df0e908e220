"""The joint posterior of the selected nodes."""

from bneditor.analysis.combinations import joint_result
from bneditor.ui.analyses.page import Ask, Question


class Joint(Question):
    title = "Joint beliefs of the selected nodes"

    def ask(self) -> Ask | str:
        if names := [node.name for node in self.session.selected]:
            return Ask(joint_result, names)
        return "Select a few nodes to see how probable each combination of their states is."
