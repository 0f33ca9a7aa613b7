name: pymtjgl-r
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - numpy
  - scipy
  - rpy2
  - r-base=4.5
  - r-igraph
  - r-glasso
  - r-capushe
  - r-mass
  - r-reticulate
  - r-qgraph
  - r-lavaan
  - pip:
      - pandas>=3.1
      - joblib
      - threadpoolctl>=3.8
      - tqdm
      - psutil
      - networkx
      - rdata
      - nilearn
      - gglasso
