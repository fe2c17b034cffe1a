# For scripts/train_vectors.py: gensim has no PyPI wheel for Python 3.14 or later.
# medaug creates this environment on first use, and needs no conda for that.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - gensim=4.4
