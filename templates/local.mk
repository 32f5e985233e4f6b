# Built as a user would build them: on the public headers and the library alone.
nobase_dist_doc_DATA += %D%/kmeans.c %D%/mf.c %D%/reciprocal.c %D%/skipgram.c %D%/svm.c
noinst_PROGRAMS += %D%/kmeans %D%/mf %D%/reciprocal %D%/skipgram %D%/svm
templates_kmeans_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_kmeans_LDADD = libbesteffort.la -lm
templates_kmeans_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_mf_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_mf_LDADD = libbesteffort.la -lm
templates_mf_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_reciprocal_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_reciprocal_LDADD = libbesteffort.la -lm
templates_reciprocal_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_skipgram_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_skipgram_LDADD = libbesteffort.la -lm
templates_skipgram_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_svm_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_svm_LDADD = libbesteffort.la -lm
templates_svm_LDFLAGS = -no-install $(OPENMP_CFLAGS)
