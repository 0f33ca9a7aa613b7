\name{steps}
\alias{admm.iters}
\alias{admm.iters.unconnected}
\alias{screen.fgl}
\alias{screen.ggl}
\alias{soft}
\alias{dsgl}
\alias{flsa2}
\alias{flsa.general}
\alias{crit}
\alias{gcrit}
\alias{penalty.as.matrix}
\title{The steps of the joint graphical lasso}
\description{The parts from which other packages build their own estimators.}
\usage{
admm.iters(Y, lambda1, lambda2, penalty = "fused", rho = 1, rho.increment = 1,
           weights, penalize.diagonal, maxiter = 1000, tol = 1e-5, warm = NULL, ...)
admm.iters.unconnected(Y, lambda1, lambda2, penalty = "fused", rho = 1, rho.increment = 1,
                       weights, maxiter = 1000, tol = 1e-5, warm = NULL, ...)
screen.fgl(Y, lambda1, lambda2, weights = "equal")
screen.ggl(Y, lambda1, lambda2, weights = "equal")
soft(a, lam, penalize.diagonal)
dsgl(A, L, lam1, lam2, penalize.diagonal, ...)
flsa2(A, L, lam1, lam2, penalize.diagonal)
flsa.general(A, L, lam1, lam2, penalize.diagonal)
crit(theta, S, n, lam1, lam2, penalize.diagonal)
gcrit(theta, S, n, lam1, lam2, penalize.diagonal)
penalty.as.matrix(lambda, p, penalize.diagonal)
}
\arguments{
  \item{Y, lambda1, lambda2, penalty, weights, penalize.diagonal, maxiter, warm}{As for \code{\link{JGL}}.}
  \item{rho, rho.increment}{The step of ADMM, and what multiplies it after each pass.}
  \item{tol}{The relative change at which ADMM stops.}
  \item{\dots}{\code{expo} selects a power penalty, as in \code{\link{mtJGL}}.}
  \item{a, A}{A matrix or a vector, and a list with one for each class.}
  \item{lam, lam1, lam2, lambda}{Numbers, or arrays in the shape of what they act on.}
  \item{L}{The inverse of the step.}
  \item{theta, S, n}{Each class's precision matrix, covariance matrix and weight.}
  \item{p}{The number of features.}
}
\value{
  \code{admm.iters} gives the dense iterates \code{theta}, the sparse ones \code{Z}, the sum \code{diff} of
  their absolute differences, and the number of passes \code{iters}. \code{admm.iters.unconnected} does the same
  for diagonals alone.

  The screens say, for each feature, whether the fused or the group fit links it to another.

  \code{soft} moves each entry towards zero by \code{lam}. \code{dsgl} is the proximal step of the group
  penalty, and \code{flsa2} and \code{flsa.general} are that of the fused one, for two classes and for any number.

  \code{crit} and \code{gcrit} give minus the fused and the group objective, and \code{penalty.as.matrix} gives a
  lambda as a matrix.
}
\examples{
flsa2(list(c(1, 3), c(2, -1)), L = 1, lam1 = 0.5, lam2 = 0.75, penalize.diagonal = TRUE)
}
