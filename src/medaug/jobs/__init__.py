"""One module for each job type. A job holds its settings, lists its inputs and writes its outputs."""
