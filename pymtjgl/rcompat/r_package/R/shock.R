# The functions of the package shock, and the fit within its blocks.

shock <- function(Y, penalty = NULL, lambda1 = NULL, lambda2 = NULL, ...) python("shock", given())

shockSelect <- function(expdata) python("shockSelect", given())

thresholdAbsSPath <- function(expdata) python("thresholdAbsSPath", given())

computeLoglikeFromPartition <- function(labels, expdata, ...) python("computeLoglikeFromPartition", given())

networkInferenceGlassoBIC <- function(dataNet, nb.rho = 100) python("networkInferenceGlassoBIC", given())

# The seed comes from R's generator, so that set.seed() decides the network.
simulateBlockDiagNetwork <- function(p, labels) {
  python("simulateBlockDiagNetwork", c(given(), seed = sample.int(.Machine$integer.max, 1)))
}
