\name{prepare}
\alias{prepare}
\title{Transform and filter the samples}
\description{Makes the classes ready to fit. Only the steps that you ask for are run.}
\usage{prepare(Y, ...)}
\arguments{
  \item{Y}{One samples-by-features matrix or data frame per class, in a list.}
  \item{\dots}{The steps, by name.}
}
\details{
  The steps run in this order.
  \describe{
    \item{\code{features}}{\code{"shared"} or \code{"all"}, where the classes' columns differ.}
    \item{\code{normalize}}{\code{"tmm"}, \code{"cpm"} or \code{"clr"}, for raw counts. Features must first reach
      \code{min.count} in \code{min.samples} samples.}
    \item{\code{log2}}{Take logarithms, after adding \code{offset}.}
    \item{\code{collapse}}{Each probe's gene, as a named vector.}
    \item{\code{drop.constant}}{Drop features that are constant in some class.}
    \item{\code{top}}{Keep this many of the most variable features, ranked as \code{rank.by} says, and those
      named in \code{keep}.}
    \item{\code{drop.incomplete}, \code{allow.missing}}{Drop the samples that have an \code{NA}, or use them.}
    \item{\code{covariates}}{Names of columns, or a data frame per class, to regress out.}
    \item{\code{nonparanormal}, \code{standardize}}{Take normal scores, or scale each class.}
    \item{\code{correlation}}{\code{"pearson"}, \code{"spearman"} or \code{"polychoric"}, to fit in place of the
      covariance.}
  }
}
\value{
  A list of data frames, to pass as \code{Y}. Its attributes record how later steps must treat them, so choose
  classes with \code{Y[c("a", "b")]}, which keeps that record. The attribute \code{dropped} lists what was left
  out.
}
\examples{
Y <- prepare(split(airquality[1:4], airquality$Month > 7), allow.missing = TRUE, standardize = TRUE)
Y
JGL(Y, "group", 0.2, 0.05)
}
