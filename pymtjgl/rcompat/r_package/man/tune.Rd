\name{tune}
\alias{tune}
\title{Choose the lambdas}
\description{
  Chooses the lambdas and fits the network. By default, the lambdas act on each class's correlations, and
  each candidate's edges are scored without their shrinkage, with the aim of few false edges.
}
\usage{tune(Y, ...)}
\arguments{
  \item{Y}{As for \code{\link{JGL}}.}
  \item{\dots}{Options, by name: those below, and those of \code{\link{JGL}}.}
}
\details{
  \describe{
    \item{\code{lambda1}, \code{lambda2}}{The values to try. An axis that is left out is automatic.}
    \item{\code{criterion}}{\code{"refit"}, \code{"bic"}, \code{"aic"}, \code{"ebic"} with \code{gamma},
      \code{"cv"} with \code{folds}, or \code{"stars"} with \code{resamples} and \code{threshold}.}
    \item{\code{edges}}{Choose the sparsity that gives about this many pairs.}
    \item{\code{prior}}{A matrix of multipliers on \code{lambda1}, or a data frame of known pairs.}
    \item{\code{keep.fits}}{Keep every fit, not only the best.}
    \item{\code{subjects}, \code{seed}, \code{n.jobs}, \code{checkpoint}}{As for \code{\link{permutation_test}}.}
  }
}
\value{
  A list, which other functions take in place of lambdas.
  \item{best}{The chosen fit, of class \code{jgl}, with a whole \code{theta} and a data frame of \code{edges}.}
  \item{lambda1, lambda2}{Its lambdas. They can depend on the tuning's other settings, so pass on the tuning
    itself.}
  \item{table}{One row per point that was tried.}
  \item{notes}{Whatever casts doubt on the choice.}
}
\examples{
Y <- split(iris[1:4], iris$Species)
tuning <- tune(Y)
tuning
head(tuning$best$edges)
JGL(Y, tuning)
}
