BENCH_TOOLS = %D%/hogwild %D%/textbook_glvq %D%/textbook_rerank %D%/textbook_ssi
EXTRA_PROGRAMS += $(BENCH_TOOLS)
EXTRA_LTLIBRARIES = libtextbook.la
CLEANFILES += $(EXTRA_PROGRAMS) $(EXTRA_LTLIBRARIES)
EXTRA_DIST += %D%/bench.py %D%/bundle/pack.sh %D%/bundle/run.sh %D%/corpus_speed.py %D%/defaults.py \
	%D%/eye_speed.py %D%/full_speed.py %D%/glvq_speed.py %D%/glvq_tables.py %D%/harness.py \
	%D%/histogram_speed.py %D%/large_search.py %D%/offload.py %D%/peers %D%/python_speed.py \
	%D%/query_speed.py %D%/rerank_speed.py %D%/scaling.py %D%/search_speed.py %D%/ssi_speed.py \
	%D%/starspace.py %D%/table_speed.py %D%/template_inputs.py %D%/template_speed.py

# The baseline gets all that the compiler can give it. Without the last flag it is twice as slow.
libtextbook_la_SOURCES = %D%/textbook_loops.c %D%/textbook_loops.h
libtextbook_la_CFLAGS = -O3 -march=native -ffast-math $(NO_UNROLL_AND_JAM) $(WARNINGS)
tests_bench_hogwild_CFLAGS = $(libtextbook_la_CFLAGS) $(OPENMP_CFLAGS)
tests_bench_hogwild_LDADD = libcore.la
tests_bench_textbook_glvq_LDADD = libtextbook.la libcore.la
tests_bench_textbook_ssi_LDADD = libtextbook.la libcore.la
tests_bench_textbook_rerank_CFLAGS = $(libtextbook_la_CFLAGS)
tests_bench_textbook_rerank_LDADD = -lm

# make bench BENCH_FLAGS=--help
bench: all $(BENCH_TOOLS) tests/cli/dump_image$(EXEEXT)
	$(PYTHON) $(srcdir)/%D%/bench.py --build $(builddir) $(BENCH_FLAGS)

check_PROGRAMS += %D%/bundle/survey
tests_bench_bundle_survey_SOURCES = %D%/bundle/inputs.c %D%/bundle/inputs.h %D%/bundle/survey.c
tests_bench_bundle_survey_LDADD = libbesteffort.la $(JANSSON_LIBS) -lm
tests_bench_bundle_survey_LDFLAGS = $(AM_LDFLAGS) -no-install
BUNDLED = besteffort %D%/bundle/survey templates/kmeans templates/mf templates/skipgram templates/svm
if HAVE_OPENCL
BUNDLED += plugins/opencl.so
endif
CLEANFILES += besteffort-bundle.tar.gz

bundle: all %D%/bundle/survey$(EXEEXT)
	bash $(srcdir)/%D%/bundle/pack.sh besteffort-bundle.tar.gz $(BUNDLED)
