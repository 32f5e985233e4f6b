# Built as a user would build them: on the public headers and the library alone.
nobase_dist_doc_DATA += %D%/svm.c %D%/kmeans.c %D%/reciprocal.c
noinst_PROGRAMS += %D%/svm %D%/kmeans %D%/reciprocal
templates_svm_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_svm_LDADD = libbesteffort.la
templates_svm_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_kmeans_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_kmeans_LDADD = libbesteffort.la
templates_kmeans_LDFLAGS = -no-install $(OPENMP_CFLAGS)
templates_reciprocal_CPPFLAGS = $(PUBLIC_CPPFLAGS)
templates_reciprocal_LDADD = libbesteffort.la
templates_reciprocal_LDFLAGS = -no-install $(OPENMP_CFLAGS)
