# Make the same calls to JGL and to the R package in ./library, and write how their results differ.

theirs <- suppressMessages(loadNamespace("JGL"))
ours <- suppressMessages(loadNamespace("pymtjgl", "library"))

set.seed(1)
mixing <- chol(0.6^abs(outer(1:6, 1:6, "-")))
Y <- lapply(c(a = 60, b = 40), function(n) cbind(matrix(rnorm(n * 6), n) %*% mixing, rnorm(n, sd = 0.3)))
named <- lapply(Y, `colnames<-`, letters[1:7])
theta <- theirs$JGL(named, "group", 0.3, 0.05, return.whole.theta = TRUE)$theta
S <- lapply(named, cov)

calls <- expression(
  JGL(Y, "fused", 0.3, 0.05), JGL(named, "group", 0.3, 0.05, 1, "sample.size", TRUE, ret = TRUE),
  JGL(lapply(named, as.data.frame), lambda1 = 0.001, lambda2 = 0.01), JGL(Y, "group", 5, 0.1),
  admm.iters(named, 0.1, 0.05, weights = c(1, 2), penalize.diagonal = FALSE),
  admm.iters.unconnected(named, 0.1, 0.05, "group", weights = c(1, 2)),
  screen.fgl(Y, 0.3, 0.05), screen.ggl(Y, 0.3, 0), subnetworks(theta), net.degree(theta), net.hubs(theta, 3),
  net.neighbors(theta, 2), net.neighbors(theta, "g"), lapply(net.edges(theta), attr, "vnames"),
  make.adj.matrix(theta), make.adj.matrix(theta, TRUE), soft(S$a, 0.2, FALSE), penalty.as.matrix(0.1, 3, FALSE),
  dsgl(S, 2, 0.1, 0.2, FALSE), flsa2(S, 2, 0.1, 0.2, FALSE), flsa.general(S, 2, matrix(0.1, 7, 7), 0.2, TRUE),
  crit(theta, S, c(1, 2), 0.1, 0.2, FALSE), gcrit(theta, S, c(1, 2), 0.1, 0.2, TRUE)
)

# The result without its values: the types, the lengths and every attribute.
form <- function(x) list(typeof(x), length(x), attributes(x)[sort(names(attributes(x)))], if (is.list(x)) lapply(x, form))

compare <- function(call) {
  invisible(capture.output(expected <- eval(call, theirs)))
  # JGL's own stopping point is what is compared here. The default solver has its own cases.
  if (identical(call[[1]], quote(JGL))) call$solver <- "admm"
  found <- suppressWarnings(eval(call, ours))
  a <- unlist(found)
  b <- unlist(expected)
  error <- if (!identical(form(found), form(expected))) Inf else if (is.numeric(b)) max(abs(a - b)) else sum(a != b)
  data.frame(case = deparse1(call), error = error, standard = "same iteration")
}

same_signature <- function(name) {
  own <- as.list(formals(ours[[name]]))
  wanted <- as.list(formals(theirs[[name]]))
  if (!"..." %in% names(wanted)) own[["..."]] <- NULL
  data.frame(case = paste("signature of", name), error = 1 - identical(own, wanted), standard = "exact")
}

write.csv(do.call(rbind, c(lapply(calls, compare), lapply(ls(theirs), same_signature))), "r_package.csv", row.names = FALSE)
