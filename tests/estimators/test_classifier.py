"""The scikit-learn estimator."""

import numpy as np
import pandas as pd
import scipy
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymtjgl import mtJGL, simulate
from pymtjgl.estimators.classifier import JointGraphicalLasso

Y = simulate(8, [90, 60], altered=0.6).Y
Y[1] += 0.5
X, y = pd.concat(Y), np.repeat(["a", "b"], [90, 60])


@parametrize_with_checks([JointGraphicalLasso()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_is_discriminant_analysis_on_the_joint_fit():
    model = JointGraphicalLasso(expo="3/2").fit(X, y)
    np.testing.assert_allclose(model.precision_, mtJGL(Y, "3/2", 0.1, 0.05).to_numpy(), atol=1e-9)
    assert 0 < len(model.fit_.edges()) < 56
    normals = [
        scipy.stats.multivariate_normal(x.mean(), np.linalg.inv(t)) for x, t in zip(Y, model.precision_)
    ]
    joint = np.transpose([normal.pdf(X) for normal in normals]) * [0.6, 0.4]
    np.testing.assert_allclose(model.predict_proba(X), joint / joint.sum(1, keepdims=True))
    assert model.score(X, y) == np.mean(np.array(["a", "b"])[joint.argmax(1)] == y)
    own = np.concatenate([normal.logpdf(x) for normal, x in zip(normals, Y)])
    np.testing.assert_allclose(model.log_likelihood(X, y), own.mean())


def test_searches_prefer_a_network_to_none():
    grid = [0.05, 5.0]
    by_likelihood = GridSearchCV(
        JointGraphicalLasso(), {"lambda1": grid}, scoring=JointGraphicalLasso.log_likelihood, cv=3
    )
    assert by_likelihood.fit(X, y).best_params_ == {"lambda1": 0.05}
    pipeline = make_pipeline(StandardScaler(), JointGraphicalLasso())
    assert GridSearchCV(pipeline, {"jointgraphicallasso__lambda1": grid}, cv=3).fit(X, y).best_score_ > 0.6


def test_the_likelihood_scores_a_pipeline_as_it_does_the_estimator():
    def scores(model, name):
        search = GridSearchCV(model, {name: [5.0, 0.05]}, scoring=JointGraphicalLasso.log_likelihood, cv=3)
        return search.fit(X, y).cv_results_["mean_test_score"]

    pipeline = make_pipeline(StandardScaler(with_std=False), JointGraphicalLasso())
    expected = scores(JointGraphicalLasso(), "lambda1")
    np.testing.assert_allclose(scores(pipeline, "jointgraphicallasso__lambda1"), expected, rtol=1e-5)
    assert expected[1] > expected[0]
