"""The works that a methods paragraph can cite."""

REFERENCES = {
    "Ben Addi 2022": "Ben Addi A (2022). Group differences and similarities with multiple graph models. "
    "Master's thesis, UCLouvain.",
    "Chandrasekaran et al. 2012": "Chandrasekaran V, Parrilo PA, Willsky AS (2012). Latent variable "
    "graphical model selection via convex optimization. Annals of Statistics 40(4), 1935–1967.",
    "Chen and Chen 2008": "Chen J, Chen Z (2008). Extended Bayesian information criteria for model selection "
    "with large model spaces. Biometrika 95(3), 759–771.",
    "Danaher et al. 2014": "Danaher P, Wang P, Witten DM (2014). The joint graphical lasso for inverse "
    "covariance estimation across multiple classes. Journal of the Royal Statistical Society B 76(2), "
    "373–397.",
    "Fan et al. 2009": "Fan J, Feng Y, Wu Y (2009). Network exploration via the adaptive LASSO and SCAD "
    "penalties. Annals of Applied Statistics 3(2), 521–541.",
    "Foygel and Drton 2010": "Foygel R, Drton M (2010). Extended Bayesian information criteria for Gaussian "
    "graphical models. Advances in Neural Information Processing Systems 23, 604–612.",
    "Friedman et al. 2008": "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance estimation "
    "with the graphical lasso. Biostatistics 9(3), 432–441.",
    "Guo et al. 2011": "Guo J, Levina E, Michailidis G, Zhu J (2011). Joint estimation of multiple graphical "
    "models. Biometrika 98(1), 1–15.",
    "Holm 1979": "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics 6(2), 65–70.",
    "Honorio et al. 2015": "Honorio J, Jaakkola T, Samaras D (2015). Simultaneous and group-sparse "
    "multi-task learning of Gaussian graphical models. arXiv:1207.4255.",
    "Lee and Liu 2015": "Lee W, Liu Y (2015). Joint estimation of multiple precision matrices with common "
    "structures. Journal of Machine Learning Research 16, 1035–1062.",
    "Liu et al. 2010": "Liu H, Roeder K, Wasserman L (2010). Stability approach to regularization selection "
    "(StARS) for high dimensional graphical models. Advances in Neural Information Processing Systems, "
    "1432–1440.",
    "Tan et al. 2014": "Tan KM, London P, Mohan K, Lee S-I, Fazel M, Witten D (2014). Learning graphical "
    "models with hubs. Journal of Machine Learning Research 15, 3297–3331.",
    "Tusher et al. 2001": "Tusher VG, Tibshirani R, Chu G (2001). Significance analysis of microarrays "
    "applied to the ionizing radiation response. Proceedings of the National Academy of Sciences 98(9), "
    "5116–5121.",
    "Westfall and Young 1993": "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples "
    "and Methods for p-Value Adjustment. Wiley.",
    "Yuan and Lin 2007": "Yuan M, Lin Y (2007). Model selection and estimation in the Gaussian graphical "
    "model. Biometrika 94(1), 19–35.",
    "Zhao et al. 2014": "Zhao SD, Cai TT, Li H (2014). Direct estimation of differential networks. "
    "Biometrika 101(2), 253–268.",
}


def cited_in(text: str) -> list[str]:
    """The references of the citations in a text, in alphabetical order."""
    return [reference for citation, reference in REFERENCES.items() if citation in text]
