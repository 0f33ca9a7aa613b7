"""A user's own penalty gives the right answer, or is refused with the reason."""

import numpy as np
import pytest

import pymtjgl
from pymtjgl import InputError, Penalty, soft_threshold
from pymtjgl.penalties import NAMED, Power, verified
from pymtjgl.penalties.unmeasured import among_measured
from validation.optimality import distance


class Ridge(Penalty):
    """Exponent 1 of the power family, with no degree given."""

    def coupling(self, z):
        return (z * z).sum(0)

    def prox(self, a, lam1, lam2):
        return soft_threshold(a, lam1) / (1 + 2 * lam2)


def altered(base=Ridge, **members):
    return type("Mine", (base,), members)


def test_a_missing_degree_is_found():
    Y, mine = [30 * x for x in pymtjgl.simulate(10, 40).Y], Ridge()
    fit, expected = (pymtjgl.JGL(Y, penalty, 100, 2e5) for penalty in (mine, "power 1"))
    assert fit.converged and distance(fit.to_numpy(), expected.to_numpy()) < 1e-4
    assert fit.settings.penalty.degree == 2 and mine.degree == 1


@pytest.mark.parametrize("K", [1, 2, 3, 40])
def test_every_built_in_penalty_would_pass(K):
    for penalty in NAMED.values():
        if not isinstance(penalty, Power):
            assert verified(altered(type(penalty))(), K).degree == penalty.degree
    for expo in (-0.5, 0.25, 0.5, 0.75, 1.5, 2, 3):
        assert verified(altered(Power)(expo), K).degree == 2 * expo


def overwriting(self, a, lam1, lam2):
    a[:] = Ridge().prox(a, lam1, lam2)
    return a


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"degree": 3}, "has degree 2"),
        ({"coupling": lambda self, z: (z * z + np.abs(z)).sum(0)}, "no degree"),
        ({"coupling": lambda self, z: z.sum(0)}, "never negative"),
        ({"coupling": lambda self, z: ((z - 1) ** 2).sum(0)}, "zero at zero"),
        ({"coupling": lambda self, z: (z * z).sum()}, "one number for each column"),
        ({"coupling": lambda self, z: np.sqrt(np.abs(z).sum(0))}, "not convex"),
        ({"fuses": True}, "equal values"),
        ({"convex": False}, "must return a convex penalty"),
        ({"prox": lambda self, a, lam1, lam2: soft_threshold(a, lam1) / (1 + lam2)}, "does not minimise"),
        ({"prox": lambda self, a, lam1, lam2: soft_threshold(a / (1 + 2 * lam2), lam1)}, "does not minimise"),
        ({"prox": lambda self, a, lam1, lam2: Ridge().prox(a, lam1, 1.002 * lam2)}, "does not minimise"),
        ({"prox": lambda self, a, lam1, lam2: a[0]}, "shape"),
        ({"prox": overwriting}, "must not change"),
        ({"may_be_nonzero": lambda self, a, lam1, lam2: (np.abs(a) > lam1).all(0)}, "may_be_nonzero"),
    ],
)
def test_a_wrong_penalty_is_refused(members, reason):
    with pytest.raises(InputError, match=f"Mine cannot be used: .*{reason}"):
        verified(altered(**members)(), 3)


def test_a_prox_by_class_is_checked_and_never_inherited():
    assert not altered(type(NAMED["fused"])).has_prox_by_class
    ignores_the_steps = altered(prox_by_class=lambda self, a, steps, *lambdas: self.prox(a, *lambdas))
    with pytest.raises(InputError, match="prox_by_class"):
        verified(ignores_the_steps(), 2)


def test_a_prox_is_checked_on_the_number_of_classes_of_the_data():
    def prox(self, a, lam1, lam2):  # Moving each class towards the mean by λ2 is right only for two.
        return soft_threshold(a.mean(0) + soft_threshold(a - a.mean(0), lam2), lam1)

    mine, Y = altered(type(NAMED["fused"]), prox=prox)(), pymtjgl.simulate(6, 30, K=3).Y
    assert pymtjgl.JGL(Y[:2], mine, 0.1, 0.1).converged
    with pytest.raises(InputError, match="does not minimise"):
        pymtjgl.JGL(Y, mine, 0.1, 0.1)


def test_a_majorant_that_is_not_tangent_is_refused():
    hierarchical = NAMED["hierarchical"]
    mine = altered(
        type(hierarchical), majorant=lambda self, z, one, two: hierarchical.majorant(z, one, 2 * two)
    )
    with pytest.raises(InputError, match="tangent"):
        verified(mine(), 2)


def test_unmeasured_features_need_the_penaltys_leave():
    arguments = np.ones(1), np.array([[True], [False]])
    with pytest.raises(InputError, match="allows_unmeasured"):
        among_measured(Ridge(), *arguments)
    assert among_measured(altered(allows_unmeasured=True)(), *arguments)[1].tolist() == [[1], [0]]
