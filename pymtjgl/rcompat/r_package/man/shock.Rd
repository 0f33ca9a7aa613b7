\name{shock}
\alias{shock}
\alias{shockSelect}
\alias{thresholdAbsSPath}
\alias{computeLoglikeFromPartition}
\alias{networkInferenceGlassoBIC}
\alias{simulateBlockDiagNetwork}
\title{Split the features into independent blocks}
\description{
  The method of Devijver and Gallopin, under the names of their package shock. \code{shock} selects the blocks
  and then fits a network within them.
}
\usage{
shock(Y, penalty = NULL, lambda1 = NULL, lambda2 = NULL, ...)
shockSelect(expdata)
thresholdAbsSPath(expdata)
computeLoglikeFromPartition(labels, expdata, ...)
networkInferenceGlassoBIC(dataNet, nb.rho = 100)
simulateBlockDiagNetwork(p, labels)
}
\arguments{
  \item{Y, expdata}{A samples-by-features table, or a list with one per class.}
  \item{penalty, lambda1, lambda2}{As for \code{\link{JGL}}. Lambdas that are left out are tuned.}
  \item{\dots}{For \code{shock}, \code{calibration = "robust"} or \code{"jump"}, and the options of
    \code{\link{tune}}. For the likelihood, \code{center = TRUE} estimates the means.}
  \item{labels}{Each feature's block.}
  \item{dataNet}{The samples of one block.}
  \item{nb.rho}{How many penalties to try.}
  \item{p}{The number of features.}
}
\value{
  \code{shock} gives a fit of class \code{jgl}, with its \code{edges} and each feature's \code{partition}.

  \code{shockSelect} gives the labels \code{SHDJlabels} of the dimension jump and \code{SHRRlabels} of robust
  regression, the \code{table} of candidates, and the calibrations as a plain list, \code{capusheOutput}.

  \code{thresholdAbsSPath} gives \code{partitionList}, with one threshold for each partition in
  \code{lambdaPath}. \code{computeLoglikeFromPartition} gives \code{loglike}, \code{df} and \code{labels}.

  \code{networkInferenceGlassoBIC} gives the chosen \code{A}, \code{Sigma} and \code{Theta}, and their paths
  along \code{penaltieslist}. \code{simulateBlockDiagNetwork} gives \code{A}, \code{C}, \code{PCor} and
  \code{labels}.
}
\examples{
set.seed(1)
network <- simulateBlockDiagNetwork(30, rep(1:6, 5))
x <- matrix(rnorm(80 * 30), 80) \%*\% chol(network$C)
shockSelect(x)$SHRRlabels
}
