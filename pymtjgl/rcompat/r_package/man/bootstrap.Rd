\name{bootstrap}
\alias{bootstrap}
\title{Intervals for edges and centralities}
\description{
  Refits the network on resamples of each class. It gives percentile intervals, and says how many samples can be
  dropped before a centrality changes its order. The lambdas are not chosen again in each draw.
}
\usage{bootstrap(Y, lambda1 = NULL, lambda2 = NULL, ...)}
\arguments{
  \item{Y}{As for \code{\link{JGL}}.}
  \item{lambda1, lambda2}{The lambdas, or a tuning as \code{lambda1}.}
  \item{\dots}{By name: the number of \code{resamples} (500), the intervals' \code{level} (0.95), the
    \code{measures} of centrality to include, the options of \code{\link{JGL}}, and \code{subjects},
    \code{seed}, \code{n.jobs} and \code{checkpoint} as for \code{\link{permutation_test}}.}
}
\value{
  A list, whose main parts are these.
  \item{table}{One row per pair and class, with its interval from \code{lower} to \code{upper}.}
  \item{centrality}{The same for each feature and measure.}
  \item{stability}{For each class and measure, the share of the samples that can be dropped.}
  \item{notes}{What the intervals mean, and how many refits failed.}
}
\examples{
Y <- prepare(split(iris[1:4], iris$Species), standardize = TRUE)
head(bootstrap(Y, 0.1, 0.05, resamples = 100, measures = "strength")$table)
}
