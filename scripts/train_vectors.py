"""Train skip-gram fastText vectors on the pickled token lists of stdin, and write them in word2vec's binary format.

This runs in the environment of envs/vectors.yaml, where medaug is not installed.
"""

import argparse
import pickle
import sys

from gensim.models import FastText

SUBWORD_BUCKETS = 200_000
DOWNSAMPLING_THRESHOLD = 5e-4

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("output")
for option in ("--dimensions", "--window", "--epochs"):
    parser.add_argument(option, type=int, required=True)
arguments = parser.parse_args()

model = FastText(
    pickle.load(sys.stdin.buffer),
    vector_size=arguments.dimensions,
    window=arguments.window,
    epochs=arguments.epochs,
    sg=1,
    min_count=1,
    sample=DOWNSAMPLING_THRESHOLD,
    bucket=SUBWORD_BUCKETS,
    workers=1,  # more threads would give different vectors on each run
)
model.wv.save_word2vec_format(arguments.output, binary=True)
