"""Penalised likelihoods with parameters of their own: the garrote, hubs, and latent variables."""
