# What a script sees. The numerics have their own tests, in Python.
library(pymtjgl)

near <- function(a, b, tolerance = 1e-4) isTRUE(all.equal(a, b, tolerance = tolerance))
refused <- function(call, pattern) {
  error <- tryCatch(call, error = identity)
  if (!inherits(error, "pymtjgl_InputError") || !grepl(pattern, conditionMessage(error), fixed = TRUE)) {
    stop("expected an error with \"", pattern, "\", but got ", toString(error))
  }
  invisible(error)
}
saved <- function(x) unserialize(serialize(x, NULL))

# Samples whose covariance is known exactly, with a third feature that stands alone.
signs <- matrix(c(1, 1, 1, -1), 2)
design <- (signs %x% signs %x% signs)[, 2:4]
genes <- c("TP53", "IL-1\u03b2", "keep_fits")
samples <- function(r) `colnames<-`(design %*% chol(matrix(c(1, r, 0, r, 1, 0, 0, 0, 1), 3)), genes)
Y <- list(a = samples(0.6), b = samples(0.3))
block <- function(diagonal, off) matrix(c(diagonal, off, off, diagonal), 2, dimnames = rep(list(genes[1:2]), 2))

# The result is JGL's list, and the call leaves R's generator alone.
set.seed(1)
state <- .Random.seed
fit <- JGL(Y, "fused", 0.1, 0.05)
expected <- list(
  theta = list(block(7 / 6, -0.5), block(1.13095, -0.297619)),
  theta.unconnected = list(c(keep_fits = 1), c(keep_fits = 1)), connected = c(TRUE, TRUE, FALSE)
)
stopifnot(near(fit, structure(expected, class = "jgl")), identical(saved(fit), fit))
stopifnot(identical(state, .Random.seed))

# Arguments may be shortened, out of order, or passed on from a wrapper's defaults.
whole <- JGL(Y, lambda1 = 0.1, lambda2 = 0.05, "group", ret = TRUE)
wrapper <- function(..., penalty = "group") JGL(..., penalty = penalty)
stopifnot(
  identical(names(whole), c("theta", "connected")), near(whole$theta[[1]][1, 2], -0.569174),
  identical(wrapper(Y, 0.1, 0.05, return.whole.theta = TRUE), whole), near(mtJGL(Y, 0.5, 0.1, 0.05), whole),
  near(JGL(lapply(Y, as.data.frame), "fused", c(median = 0.1), matrix(0.05, 3, 3), warm = fit), fit),
  near(JGL(unname(Y), "fused", 0.1, 0.05, weights = table(c("x", "y"))), fit),
  near(JGL(list(Y$a, Y$b[, 3:1]), "fused", 0.1, 0.05), fit),
  near(JGL(Covariances(lapply(Y, function(x) crossprod(x) / 8), c(8, 8)), "fused", 0.1, 0.05), fit),
  identical(rownames(JGL(lapply(Y, unname), "fused", 0.1, 0.05)$theta[[1]]), c("V1", "V2")),
  identical(rownames(JGL(lapply(Y, `colnames<-`, rep("x", 3)), "fused", 0.1, 0.05)$theta[[2]]), c("x", "x"))
)

# The functions on networks count from 1, and take a fit with no edges.
empty <- JGL(Y, "fused", 5, 0)
stopifnot(
  identical(net.degree(whole$theta)[[2]], setNames(c(1, 1, 0), genes)),
  identical(net.hubs(whole$theta, 1)[[1]], c(TP53 = 1)),
  identical(net.neighbors(whole$theta, 1), list(genes[2], genes[2])),
  identical(net.neighbors(whole$theta, "keep_fits")[[1]], character()),
  identical(subnetworks(fit$theta)[[1]], list(genes[1:2])),
  identical(make.adj.matrix(fit$theta), block(3, 3)),
  identical(dim(empty$theta[[1]]), c(0L, 0L)), identical(subnetworks(empty$theta), list(list(), list())),
  grepl("nodes: 0", capture.output(empty)[1]), grepl("each class: 1 1", capture.output(fit)[3])
)
if (requireNamespace("igraph", quietly = TRUE)) {
  stopifnot(identical(attr(net.edges(fit$theta)[[1]], "vnames"), paste(genes[1:2], collapse = "|")))
  pdf(NULL)
  plot(fit, vertex.size = 5)
  plot(empty)
}

# The internal functions keep the shape and the names of what they are given.
theta <- list(matrix(c(2, -1, -1, 2), 2), diag(2))
S <- lapply(Y, function(x) crossprod(x[, 1:2]) / 8)
stopifnot(
  near(pymtjgl:::crit(theta, S, c(1, 1), 0.1, 0.05, FALSE), -4.10139),
  near(gcrit(theta, S, c(1, 1), 0.1, 0.05, TRUE), -4.82499),
  identical(soft(block(2, -1), 0.5, FALSE), block(2, -0.5)), identical(soft(c(x = 2), 0.5, TRUE), c(x = 1.5)),
  identical(soft(matrix(1:6, 2), 1, TRUE), matrix(0:5 + 0, 2)),
  near(flsa2(list(c(1, 3), c(2, -1)), 1, 0.5, 0.75, TRUE), list(c(1, 1.75), c(1, 0))),
  near(flsa.general(list(1, 2, 6), 1, 0, 0.5, TRUE), list(2, 2, 5)),
  near(dsgl(list(block(2, 0), block(2, 0)), 1, 0.1, 0.5, FALSE)[[1]], block(1.646447, 0)),
  identical(penalty.as.matrix(2, 2, FALSE), unname(block(0, 2))),
  identical(screen.fgl(Y, 0.1, 0.05), fit$connected), identical(screen.ggl(Y, 0.1, 100), logical(3)),
  near(admm.iters(Y, 0.1, 0.05, weights = c(1, 1), penalize.diagonal = FALSE)$Z[[1]][1, 2], -0.5, 1e-3),
  near(admm.iters.unconnected(Y, 0, 0.05, weights = c(1, 1))$Z[[2]], c(1, 1, 1), 1e-3),
  near(admm.iters.unconnected(lapply(Y, `[`, , 3), 0, 0.05, weights = c(1, 1))$Z, list(1, 1), 1e-3)
)

# Conditions are R's own, and speak of R's arguments.
error <- refused(JGL(Y, "fused", 0.1, 0.05, penalize.diagonal = NA), "penalize.diagonal must be TRUE or FALSE")
stopifnot(identical(conditionCall(error)[[1]], quote(JGL)), identical(saved(error), error))
refused(JGL(Y, "fused", 0.1), "lambda2 is required")
refused(soft(1, 1), "penalize.diagonal is missing")
refused(prepare(Y, colour = 1), "no argument 'colour'")
refused(tune(Y, "group"), "need names")
refused(net.neighbors(fit$theta, 0), "from 1 to 2")
refused(permutation_test(Y, fit), "does not record its lambdas")
doubt <- tryCatch(JGL(Y, "fused", 0.1, 0.05, maxiter = 1, solver = "admm"), warning = identity)
stopifnot(inherits(doubt, "pymtjgl_ConvergenceWarning"))

# An NA of any type is missing, in a matrix and in a data frame.
for (type in c("logical", "integer", "double")) {
  x <- matrix(as.vector(runif(60) > 0.5, type), 20, dimnames = list(NULL, genes))
  x[4, 3] <- NA
  for (table in list(x, as.data.frame(x))) {
    refused(JGL(list(table), "fused", 0.1, 0), "column 'keep_fits', row 4")
    refused(JGL(list(table), "fused", 0.1, 0), "allow.missing=TRUE")
    stopifnot(identical(which(is.na(prepare(list(table), allow.missing = TRUE)[[1]])), 44L))
    stopifnot(identical(attr(prepare(list(table), drop.incomplete = TRUE), "dropped")$name, "4"))
  }
}
flowers <- split(iris[1:4], iris$Species)[2:3]
for (site in list(c("NA", "x", NA), factor(c("NA", "x", NA)), c(TRUE, FALSE, NA), c(1L, 2L, NA))) {
  known <- data.frame(site = site[c(3, rep(1:2, length.out = 49))])
  kept <- prepare(flowers, covariates = list(known, known), drop.incomplete = TRUE)
  stopifnot(identical(rownames(kept$virginica), as.character(102:150)))
  refused(permutation_test(flowers, subjects = list(known$site, known$site)), "no label for 2")
}

# A prepared Y and a tuning are plain objects that keep their meaning.
ranked <- saved(prepare(flowers, correlation = "spearman"))
by_ranks <- JGL(Covariances(lapply(flowers, cor, method = "spearman"), 50), "group", 0.1, 0.05)
stopifnot(
  is.data.frame(ranked$virginica), near(JGL(ranked, "group", 0.1, 0.05), by_ranks),
  near(JGL(list(ranked[[1]], ranked[[2]]), "group", 0.1, 0.05), by_ranks),
  near(JGL(ranked[2:1], "group", 0.1, 0.05)$theta, rev(by_ranks$theta))
)
lacking <- prepare(list(flowers[[1]][-4], flowers[[2]]), features = "all")
stopifnot(identical(is.na(diag(mtJGL(lacking, 0.5, 0.01, 0.01)$theta[[1]])), setNames(1:4 == 4, names(iris)[1:4])))
tuning <- saved(tune(flowers))
stopifnot(
  is.data.frame(tuning$table), nrow(tuning$best$edges) > 0, sum(tuning$table$best) == 1,
  near(JGL(flowers, tuning, return.whole.theta = TRUE)$theta, unname(tuning$best$theta), 1e-3),
  identical(net.degree(tuning), net.degree(tuning$best$theta))
)
test <- permutation_test(flowers, tuning, permutations = 19)
stopifnot(test$p_value >= 1 / 20, is.character(test$table$feature1), near(test$fit$theta, tuning$best$theta, 1e-3))
intervals <- bootstrap(flowers, tuning, resamples = 50, measures = c("degree", "strength"))
stopifnot(with(intervals$table, lower <= upper), nrow(intervals$centrality) == 16, nrow(intervals$stability) == 2)

# shock's functions.
set.seed(1)
labels <- rep(1:6, 5)
network <- simulateBlockDiagNetwork(30, labels)
x <- matrix(rnorm(200 * 30), 200) + 2 * matrix(rnorm(200 * 6), 200)[, labels]
set.seed(1)
stopifnot(
  identical(simulateBlockDiagNetwork(30, labels), network), identical(shockSelect(x)$SHRRlabels, labels),
  any(vapply(thresholdAbsSPath(x)$partitionList, identical, NA, labels)),
  computeLoglikeFromPartition(letters[labels], x)$df == 60,
  identical(unname(shock(x, lambda1 = 0.1)$partition), labels),
  identical(dim(networkInferenceGlassoBIC(x[, labels == 1], 10)$resGlasso$wi), c(5L, 5L, 10L))
)

# Workers of both kinds give the same fits, also after Python has run workers of its own.
lambdas <- c(0.05, 0.1, 0.2)
one <- function(lambda, Y) pymtjgl::JGL(Y, "fused", lambda, 0.05)
serial <- lapply(lambdas, one, Y)
stopifnot(identical(tune(flowers, n.jobs = 2)$table, tuning$table))
stopifnot(reticulate::import("threading")$active_count() == 1)
if (.Platform$OS.type == "unix") {
  stopifnot(identical(parallel::mclapply(lambdas, one, Y, mc.cores = 2), serial))
  stopifnot(identical(parallel::mclapply(1:2, function(i) tune(flowers)$table, mc.cores = 2)[[2]], tuning$table))
}
cluster <- parallel::makePSOCKcluster(1)
stopifnot(identical(parallel::parLapply(cluster, lambdas, one, Y), serial))
parallel::stopCluster(cluster)
