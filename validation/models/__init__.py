"""The garrote, hubs, latent variables, ordered classes and lacking features, beside other programs."""
