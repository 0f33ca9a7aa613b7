\name{networks}
\alias{subnetworks}
\alias{net.degree}
\alias{net.edges}
\alias{net.hubs}
\alias{net.neighbors}
\alias{make.adj.matrix}
\alias{print.jgl}
\alias{plot.jgl}
\title{Describe the fitted networks}
\description{
  An edge is an entry off the diagonal that is not zero. Features without names are called V1, V2 and so on,
  and repeated names get the suffixes of \code{make.unique}. \code{net.edges} and \code{plot} need igraph.
}
\usage{
subnetworks(theta)
net.degree(theta)
net.edges(theta)
net.hubs(theta, nhubs = 10)
net.neighbors(theta, index)
make.adj.matrix(theta, separate = FALSE)
\method{print}{jgl}(x, ...)
\method{plot}{jgl}(x, ...)
}
\arguments{
  \item{theta}{A list of precision matrices, a fit, or a tuning.}
  \item{nhubs}{How many features to give, at most.}
  \item{index}{A feature's name, or its row in \code{theta}.}
  \item{separate}{Whether to give one 0/1 matrix per class.}
  \item{x}{A fit.}
  \item{\dots}{For \code{plot}, the options of igraph's plot.}
}
\value{
  A list with one member per class: the names in each connected part, every degree, an igraph edge sequence,
  the highest degrees, or the neighbours' names. Unless \code{separate} is true, \code{make.adj.matrix} gives
  one matrix, to which class k adds \eqn{2^{k-1}}{2^(k-1)} wherever its entry is not zero.
}
\examples{
fit <- JGL(lapply(split(iris[1:4], iris$Species), scale), "fused", 0.3, 0.05)
net.hubs(fit$theta, 2)
net.neighbors(fit$theta, "Petal.Length")
if (requireNamespace("igraph", quietly = TRUE)) plot(fit)
}
