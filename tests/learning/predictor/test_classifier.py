import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import bneditor
from bneditor.sklearn import NetworkClassifier


def test_it_passes_the_checks_of_scikit_learn():
    results = check_estimator(NetworkClassifier(), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 50


def test_a_frame_may_have_words_and_gaps(shared):
    table = pd.read_csv(shared / "files" / "data" / "titanic_train.csv")
    inputs = table[["Pclass", "Sex", "Age", "Embarked"]].astype({"Pclass": "category"})
    model = NetworkClassifier().fit(inputs, table.Survived)
    assert model.score(inputs, table.Survived) > 0.78
    new = pd.DataFrame({"Pclass": [1], "Sex": ["female"], "Age": [np.nan], "Embarked": ["new"]})
    beliefs = bneditor.Engine(model.network_).query({"Pclass": "1", "Sex": "female"})
    assert model.predict_proba(new)[0] == pytest.approx(beliefs.vector("Outcome"))
