"""The steps of the Data tab, in the order in which one takes them."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from bneditor.ui.data.clusters_step import ClustersStep
from bneditor.ui.data.columns.columns_step import ColumnsStep
from bneditor.ui.data.open_cases import OpenCases
from bneditor.ui.data.recipe_step import RecipeStep
from bneditor.ui.data.structure_step import StructureStep
from bneditor.ui.data.tables_step import TablesStep
from bneditor.ui.data.use_step import UseStep
from bneditor.ui.data.validation_step import ValidateStep
from bneditor.ui.session import Session

STEPS: dict[str, Callable[[Session, OpenCases], QWidget]] = {
    "Columns": ColumnsStep,
    "Structure": StructureStep,
    "Tables": TablesStep,
    "Clusters": ClustersStep,
    "Validate": ValidateStep,
    "Use": UseStep,
    "Recipe": RecipeStep,
}
