# The thesis's algorithm in plain R, written to be read and not to be fast. Every root is found
# numerically, so no closed form is shared with the Python package.

root_of <- function(f, lower, upper) {
  uniroot(f, c(lower, upper), extendInt = "upX", tol = 1e-15, maxiter = 10000)$root
}

# Minimises weight * (tr(S T) - log det T) + rho / 2 * ||T - near||^2, one eigenvalue at a time.
likelihood_step <- function(S, near, weight, rho) {
  parts <- eigen(weight * S - rho * near, symmetric = TRUE)
  values <- sapply(parts$values, function(d) {
    exp(root_of(function(t) d - weight * exp(-t) + rho * exp(t), -1, 1))
  })
  theta <- parts$vectors %*% (values * t(parts$vectors))
  (theta + t(theta)) / 2
}

# Minimises rho / 2 * ||z - a||^2 + lambda1 * sum(|z|) + lambda2 * sum(z^2)^expo over one entry's K values.
penalty_step <- function(a, lambda1, lambda2, expo, rho) {
  kept <- ifelse(abs(a) > lambda1 / rho, a - sign(a) * lambda1 / rho, 0)
  if (all(kept == 0) || lambda2 == 0) return(kept)
  slope <- function(log_share) {
    share <- exp(log_share)
    rho * (share - 1) * sum(kept^2) + lambda2 * 2 * expo * sum((share * kept)^2)^expo / share
  }
  exp(root_of(slope, -1, 1)) * kept
}

power_admm <- function(Y, expo, lambda1, lambda2, weights, penalize_diagonal, tol, maxiter, rho = 1) {
  K <- length(Y)
  p <- ncol(Y[[1]])
  S <- lapply(Y, function(x) crossprod(scale(x, scale = FALSE)) / nrow(x))
  theta <- simplify2array(lapply(S, function(s) diag(1 / diag(s))))
  Z <- U <- array(0, c(p, p, K))
  for (iters in seq_len(maxiter)) {
    previous <- theta
    for (k in 1:K) theta[, , k] <- likelihood_step(S[[k]], Z[, , k] - U[, , k], weights[k], rho)
    for (a in 1:p) for (b in a:p) {
      charged <- a != b || penalize_diagonal
      Z[a, b, ] <- Z[b, a, ] <-
        penalty_step(theta[a, b, ] + U[a, b, ], lambda1 * charged, lambda2 * charged, expo, rho)
    }
    U <- U + theta - Z
    if (sum(apply(abs(theta - previous), 3, sum) / apply(abs(previous), 3, sum)) <= tol) break
  }
  list(Z = Z, iters = iters)
}
