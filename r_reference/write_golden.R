# Writes the golden files for exponents 3/2, 2 and -1/2. From the project's root:
#   Rscript r_reference/write_golden.R tests/golden/power

source("r_reference/power_admm.R")
folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

shapes <- data.frame(
  K = c(2, 3, 2), n = c(30, 25, 6), p = c(6, 5, 8), lambda1 = c(0.15, 0.1, 0.3), lambda2 = c(0.1, 0.3, 0.05),
  last_weight = c(1, 2, 1), penalize_diagonal = c(FALSE, TRUE, FALSE)
)
cases <- merge(shapes, data.frame(expo = c(1.5, 2, -0.5)))
cases$lambda2[cases$expo < 0] <- cases$lambda2[cases$expo < 0] / 20
cases$case <- seq_len(nrow(cases))

set.seed(2022)
samples <- fits <- NULL
for (i in cases$case) {
  case <- cases[i, ]
  Y <- replicate(case$K, simplify = FALSE, {
    noise <- matrix(rnorm(case$n * case$p), case$n)
    round(0.8 * noise + 0.6 * noise[, c(2:case$p, 1)], 2)
  })
  weights <- c(rep(1, case$K - 1), case$last_weight)
  run <- function(tol, rho = 1) {
    power_admm(Y, case$expo, case$lambda1, case$lambda2, weights, case$penalize_diagonal, tol, 5000, rho)
  }
  usual <- run(1e-5)
  # With fewer samples than features, the usual step of 1 is too stiff to get there.
  tight <- run(1e-11, if (case$n < case$p && case$expo > 0) 0.1 else 1)
  cases$iters[i] <- usual$iters
  samples <- rbind(samples, data.frame(case = i, value = unlist(lapply(Y, t))))
  fits <- rbind(fits, data.frame(case = i, usual = c(usual$Z), tight = c(tight$Z)))
}

tables <- list(cases = cases, samples = samples, fits = fits)
for (name in names(tables)) write.csv(tables[[name]], file.path(folder, paste0(name, ".csv")), row.names = FALSE)
