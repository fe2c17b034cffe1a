# For nlpaug's WordEmbsAug: gensim has no PyPI wheel for Python 3.14 or later. medaug creates this on first use.
# nlpaug_peer.py imports nlpaug itself from medaug's environment, since conda-forge's package would install torch.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - gensim=4.4
  - gdown
  - pandas
  - requests
