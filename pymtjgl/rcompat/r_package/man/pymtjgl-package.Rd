\name{pymtjgl-package}
\alias{pymtjgl-package}
\alias{pymtjgl}
\docType{package}
\title{The joint graphical lasso, computed in Python}
\description{
  Write \code{library(pymtjgl)} where a script has \code{library(JGL)}. The functions keep their names and
  arguments, and the Python package pymtjgl does the computing. Start with \code{\link{JGL}} if you know the
  lambdas, with \code{\link{tune}} if you do not, and with \code{\link{permutation_test}} to learn whether the
  classes differ.
}
\section{Python}{
  Loading the package starts the Python that ran \command{pymtjgl r-install}, whatever
  \env{RETICULATE_PYTHON} says. An R session can hold only one Python, so if another is already running, that
  one is used and must have pymtjgl too. Run the command again after upgrading or moving the Python package.
}
\section{Results and conditions}{
  Results are plain R objects. They can be saved, and sent to and from the workers of \code{mclapply} or of a
  cluster. Every error and warning has the class \code{pymtjgl_condition}. Bad input also gives
  \code{pymtjgl_InputError}, and a fit that stops short of its optimum warns with
  \code{pymtjgl_ConvergenceWarning}.
}
