name: pymtjgl-r
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - numpy
  - scipy
  - pandas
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
      - joblib
      - threadpoolctl
      - tqdm
      - psutil
      - networkx
      - rdata
      - nilearn
      - gglasso
