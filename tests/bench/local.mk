EXTRA_PROGRAMS = %D%/textbook
EXTRA_LTLIBRARIES = libtextbook.la
CLEANFILES += $(EXTRA_PROGRAMS) $(EXTRA_LTLIBRARIES)
EXTRA_DIST += %D%/bench.py %D%/defaults.py %D%/gensim_corpus.py %D%/harness.py %D%/starspace.py

# The baseline gets all that the compiler can give it. Without the last flag it is twice as slow.
libtextbook_la_SOURCES = %D%/textbook_loops.c %D%/textbook_loops.h
libtextbook_la_CFLAGS = -O3 -march=native -ffast-math $(NO_UNROLL_AND_JAM) $(WARNINGS)
tests_bench_textbook_SOURCES = %D%/textbook.c
tests_bench_textbook_LDADD = libtextbook.la libcore.la

# make bench BENCH_FLAGS=--help
bench: besteffort %D%/textbook
	$(PYTHON) $(srcdir)/%D%/bench.py --build $(builddir) $(BENCH_FLAGS)
