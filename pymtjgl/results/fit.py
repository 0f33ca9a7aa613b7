"""The result of a fit."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .._base.arrays import Array
from .._base.errors import ConvergenceWarning
from ..inputs.classes import Classes
from ..inputs.settings import Settings
from .network import Network


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Network):
    """Estimated precision matrices, with how they were reached.

    Attributes
    ----------
    settings : Settings
        The penalty, lambdas, weights and solver options.
    sizes : (K,) array
        Each class's sample size.
    loss : (K,) array
        tr(S Θ) - log det Θ for each class, over the features that it has.
    objective : float
        The weighted losses plus the penalty.
    certificate : float
        A bound on the relative Frobenius distance of these matrices from the optimum. A penalty that is
        not convex has no such bound. Its certificate is that of its convex majorant at this estimate,
        and so tells only how nearly stationary the estimate is.
    iters : int
        The most iterations that any block took.
    whole_theta : bool
        Whether `theta` covers all features, or only the connected ones.
    methods : tuple of str
        The methods that iterated on any block. It is empty if the start was already the answer.
    stop : str
        Why the work ended on the worst block: "converged", "maxiter", "rounding" (double precision
        allows no more progress), "small change" (R's rule stopped ADMM), or "truncation" (`truncate`
        moved a converged estimate past the tolerance). It is empty for a fit from an older file.
    cause : str
        What made an unconverged problem hard, with the class and the features, if that is known.
    """

    settings: Settings
    sizes: Array
    loss: Array
    objective: float
    certificate: float
    iters: int
    whole_theta: bool = True
    methods: tuple[str, ...] = ()
    stop: str = ""
    cause: str = field(default="", kw_only=True)

    @property
    def converged(self) -> bool:
        """Whether the certificate meets the tolerance."""
        return bool(self.certificate <= self.settings.target)

    def _shown(self) -> Array:
        return super()._shown() if self.whole_theta else np.flatnonzero(self.connected)

    @property
    def theta_unconnected(self) -> list[pd.Series] | None:
        """Each class's diagonal entries for the features with no edge; None if there are none, as in R."""
        alone = ~self.connected
        return [pd.Series(row[alone], self.features[alone]) for row in self.diagonal] if alone.any() else None

    def refit(self, Y: Any) -> Fit:
        """The unshrunk estimate: each class's maximum likelihood on its edges in this fit."""
        from ..core.refit import refit

        return refit(self, Y)

    def _criteria(self, gamma: float = 0) -> dict[str, float]:
        return information_criteria(self, self.loss, np.count_nonzero(self.values, axis=1), gamma)

    @property
    def aic(self) -> float:
        """Σ_k [n_k · loss_k + 2 E_k], with E_k the edges of class k."""
        return self._criteria()["aic"]

    @property
    def bic(self) -> float:
        """Σ_k [n_k · loss_k + log(n_k) E_k]."""
        return self._criteria()["bic"]

    def ebic(self, gamma: float = 0.5) -> float:
        """BIC plus 4γ log(p) for each edge, where p counts the features that its class has."""
        return self._criteria(gamma)["ebic"]

    def status(self) -> str:
        """One line on convergence."""
        return convergence_status(self.certificate, self.iters, self.settings, self.stop, self.cause)

    def _lines(self) -> list[str]:
        return [*super()._lines(), self.status()]


def information_criteria(data: Classes | Fit, loss: Array, free: Array, gamma: float) -> dict[str, float]:
    """AIC, BIC and the extended BIC, from each class's loss and free parameters."""
    # A tuning asks for these at every point, and NumPy's calls would cost more than the few sums.
    sizes = data.sizes.tolist()
    features = [len(data.features)] * len(sizes) if data.measured is None else data.measured.sum(1).tolist()
    scores = {"aic": 0.0, "bic": 0.0, "ebic": 0.0}
    for n, p, own_loss, count in zip(sizes, features, loss.tolist(), free.tolist()):
        scores["aic"] += n * own_loss + 2 * count
        scores["bic"] += n * own_loss + math.log(n) * count
        scores["ebic"] += n * own_loss + (math.log(n) + 4 * gamma * math.log(p)) * count
    return scores


def convergence_status(
    certificate: float, iters: int, settings: Settings, stop: str = "", cause: str = ""
) -> str:
    """One line on convergence, with the remedy if there is need of one."""
    goal = "" if settings.penalty.convex else " to a stationary point"
    remedy = f"{cause}; " * bool(cause) + _remedy(settings, stop)
    return status_line(certificate, settings.target, iters, remedy, goal)


def status_line(certificate: float, target: float, iters: int, remedy: str, goal: str = "") -> str:
    """Whether a certificate met its target, in words, with the remedy if it did not."""
    figures = f"{iters} iteration{'s' * (iters != 1)} (certificate {certificate:.1e}"
    if certificate <= target:
        return f"Converged{goal} in {figures})"
    return f"Did not converge{goal} in {figures}, needed {target:.1e}): {remedy}"


def _remedy(settings: Settings, stop: str) -> str:
    if stop == "truncation":
        return f"truncate={settings.truncate:g} moved the estimate that far, so lower it"
    if settings.solver == "admm":
        return "use solver='auto'"
    if stop == "rounding":
        return "double precision allows no more progress, so raise tol or lambda1"
    return "raise maxiter, tol or lambda1"


def warn_unless_converged(fit: Fit, stacklevel: int = 3) -> None:
    """Warn the caller of a public function."""
    if not fit.converged:
        warnings.warn(fit.status(), ConvergenceWarning, stacklevel)
