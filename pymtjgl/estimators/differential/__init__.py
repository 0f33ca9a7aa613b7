"""The direct estimate of Θ_2 - Θ_1 by Zhao, Cai and Li (2014)."""
