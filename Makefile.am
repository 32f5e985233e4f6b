ACLOCAL_AMFLAGS = -I m4

# WERROR=-Werror in the environment makes them errors.
WARNINGS = -Wall -Wextra -Wconversion -Wshadow $(WERROR)
PUBLIC_CPPFLAGS = -I$(srcdir)/src/include
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h $(PUBLIC_CPPFLAGS) -iquote $(srcdir)/src \
	-DBE_PLUGIN_FOLDER='"$(pkglibdir)"' $(DEPENDENCY_CFLAGS) $(XXHASH_CFLAGS)
# Contraction is off because the same sum must round alike wherever it is computed.
# Nothing reads errno or the floating-point flags after arithmetic, and they would keep loops scalar.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-fvisibility=hidden $(WARNINGS) -Wstrict-prototypes
# Both libraries are made of the same objects, which would otherwise be compiled twice.
AM_LIBTOOLFLAGS = --tag=disable-static

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = bootstrap

nobase_dist_doc_DATA = README.md docs/algorithms.md docs/architecture.md docs/benchmarks.md \
	docs/classification.md docs/corpora.md docs/devices.md docs/eyes.md docs/file-formats.md docs/input.md docs/library.md \
	docs/paper.md docs/python.md docs/reranking.md docs/runtime.md docs/search.md docs/study.md docs/texture.md docs/trade-off.svg \
	docs/walk-through.md

include src/local.mk
include apps/local.mk
include templates/local.mk
include datasets/local.mk
include tests/local.mk

install-data-local: install-pkg-config install-shell-help

uninstall-local:
	rm -f '$(DESTDIR)$(pkgconfigdir)/besteffort.pc' '$(DESTDIR)$(completiondir)/besteffort' \
	    '$(DESTDIR)$(mandir)/man1/besteffort.1' '$(DESTDIR)$(mandir)'/man1/besteffort-*.1

dist-hook:
	find '$(distdir)' -name __pycache__ -prune -exec rm -rf {} +

.PHONY: bench bundle check-runtime install-pkg-config install-shell-help
