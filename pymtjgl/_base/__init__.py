"""Errors, argument checks, linear algebra, parallel work and safe writing: what every layer may use."""
