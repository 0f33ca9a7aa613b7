\name{permutation_test}
\alias{permutation_test}
\title{Test whether the networks differ}
\description{Shuffles the class labels, and tests the whole network, each pair and each feature.}
\usage{permutation_test(Y, lambda1 = NULL, lambda2 = NULL, ...)}
\arguments{
  \item{Y}{As for \code{\link{JGL}}.}
  \item{lambda1, lambda2}{Without them the test needs no fit. With lambdas, or a tuning as \code{lambda1},
    every shuffle is fitted.}
  \item{\dots}{Options, by name: those below and, with lambdas, those of \code{\link{JGL}}.}
}
\details{
  \describe{
    \item{\code{permutations}}{How many shuffles to make; 999 by default.}
    \item{\code{subjects}}{Whom each row comes from, as a list with one vector per class.}
    \item{\code{seed}}{It is 0 by default. \code{set.seed} has no effect here.}
    \item{\code{n.jobs}}{The number of processes: 1 by default, or -1 for all cores.}
    \item{\code{checkpoint}}{A folder from which an interrupted call resumes.}
  }
}
\value{
  A list, whose main parts are these.
  \item{p_value}{Of the test that all classes have the same network.}
  \item{table}{One row per pair, with \code{p_fdr} for the false discovery rate and \code{p_fwer} for the
    family-wise error.}
  \item{features}{The same for whether each feature is rewired.}
  \item{notes}{Whatever casts doubt on the test.}
}
\examples{
test <- permutation_test(split(iris[1:4], iris$Species), permutations = 99)
test
subset(test$table, p_fdr <= 0.1)
}
