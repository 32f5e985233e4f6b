"""Trains gensim's skip-gram with the template's settings: gensim_skipgram.py TEXT VECTORS SEED."""

import sys

from gensim.models import Word2Vec

# A corpus_file is read without the interpreter's lock, which is gensim's fastest way.
model = Word2Vec(
    corpus_file=sys.argv[1],
    sg=1,
    vector_size=128,
    window=5,
    negative=5,
    min_count=5,
    sample=1e-4,
    epochs=5,
    workers=2,
    seed=int(sys.argv[3]),
)
model.wv.save_word2vec_format(sys.argv[2])
