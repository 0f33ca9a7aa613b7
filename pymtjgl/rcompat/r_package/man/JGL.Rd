\name{JGL}
\alias{JGL}
\alias{mtJGL}
\alias{Covariances}
\title{Fit one sparse precision matrix per class}
\description{
  \code{JGL} fits the joint graphical lasso of Danaher, Wang and Witten (2014), and \code{mtJGL} the power
  penalties of Ben Addi (2022). The result is the optimum in any units, or comes with a warning.
}
\usage{
JGL(Y, penalty = "fused", lambda1, lambda2, rho = 1, weights = "equal",
    penalize.diagonal = FALSE, maxiter = 500, tol = 1e-5, warm = NULL,
    return.whole.theta = FALSE, screening = "fast", truncate = 1e-5, ...)

mtJGL(Y, expo = "1/2", lambda1, lambda2, rho = 1, weights = "equal",
      penalize.diagonal = FALSE, maxiter = 1000, tol = 1e-5, warm = NULL,
      return.whole.theta = TRUE, screening = "fast", truncate = 1e-5, ...)

Covariances(matrices, sizes)
}
\arguments{
  \item{Y}{One samples-by-features matrix or data frame per class, in a list; or the result of
    \code{\link{prepare}} or \code{Covariances}. Named columns are matched by name. Each class is centred, and
    not scaled.}
  \item{penalty}{\code{"fused"}, \code{"group"}, \code{"ordered"}, \code{"maximum"} or \code{"hierarchical"}.
    The result of \code{\link{tune}} stands for the penalty, the lambdas and the weights.}
  \item{expo}{Any positive exponent, or -1/2, as a number or as text. Below 1/2 the problem is not convex, and
    the fit is a stationary point.}
  \item{lambda1, lambda2}{Numbers or symmetric matrices. The first sets the sparsity, and the second ties the
    classes together.}
  \item{rho}{A first step size, which never changes a convex answer.}
  \item{weights}{\code{"equal"}, \code{"sample.size"} for each class's share of the samples, or one positive
    number per class.}
  \item{penalize.diagonal}{Whether the lambdas act on the diagonal. The fused \code{lambda2} always does.}
  \item{maxiter}{The most iterations for each block of features.}
  \item{tol}{A fit has converged when its relative error is certified to be at most ten times this.}
  \item{warm}{A fit, or a list of matrices, to start from.}
  \item{return.whole.theta}{Whether \code{theta} covers all features, or only those with an edge.}
  \item{screening}{\code{"fast"}, \code{"memory.efficient"} or \code{"none"}. All give the same fit.}
  \item{truncate}{Smaller partial correlations are set to zero.}
  \item{\dots}{\code{solver = "admm"} repeats the iteration of the package JGL step for step.
    \code{standardize = TRUE} lets the lambdas act on each class's correlations. \code{adaptive = TRUE} fits a
    second time, with smaller lambdas on the strong pairs.}
  \item{matrices, sizes}{Each class's covariance or correlation matrix, in a list, and the sample sizes.}
}
\value{
  A list of class \code{jgl}.
  \item{theta}{One precision matrix per class.}
  \item{theta.unconnected}{Unless \code{theta} is whole, each class's diagonal entries for the features with no
    edge.}
  \item{connected}{For each feature, whether it has an edge in some class.}
}
\examples{
Y <- lapply(split(iris[1:4], iris$Species), scale)
fit <- JGL(Y, "group", lambda1 = 0.2, lambda2 = 0.1)
fit
fit$theta[[1]]
}
