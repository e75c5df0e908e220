"""The most probable states of all nodes together, or of the selected ones."""

from bneditor.analysis.combinations import most_probable_result
from bneditor.ui.analyses.page import Ask, Question


class MostProbable(Question):
    title = "Most probable explanation"
    shortcuts = ("Ctrl+Shift+M",)

    def ask(self) -> Ask:
        return Ask(most_probable_result)


class MostProbableOfSelected(Question):
    title = "Most probable states of the selected (MAP)"

    def ask(self) -> Ask | str:
        if names := [node.name for node in self.session.selected]:
            return Ask(most_probable_result, names)
        return "Select the nodes whose most probable combination of states you want."
