# For the rule that draws the manual's picture.
channels:
  - conda-forge
dependencies:
  - graphviz
