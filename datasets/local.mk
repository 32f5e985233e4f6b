datasetsdir = $(pkgdatadir)/datasets
dist_datasets_SCRIPTS = %D%/fashion_mnist.py %D%/foldoc.py %D%/gensim_titles.py %D%/synthetic.py %D%/wiki.py \
	%D%/synthetic_ratings.py %D%/vary_faces.py %D%/yale.py
