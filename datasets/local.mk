EXTRA_DIST += %D%/foldoc.py %D%/gensim_titles.py
