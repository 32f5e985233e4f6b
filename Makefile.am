ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wconversion -Wshadow
PUBLIC_CPPFLAGS = -I$(srcdir)/src/include
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h $(PUBLIC_CPPFLAGS) -iquote $(srcdir)/src \
	-DBE_PLUGIN_FOLDER='"$(pkglibdir)"' $(DEPENDENCY_CFLAGS) $(XXHASH_CFLAGS)
# Contraction is off because the same sum must round alike wherever it is computed.
# Nothing reads errno or the floating-point flags after arithmetic, and they would keep loops scalar.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
	-fvisibility=hidden $(WARNINGS) -Wstrict-prototypes

bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
CLEANFILES =
EXTRA_DIST = README.md bootstrap docs

include src/local.mk
include apps/local.mk
include templates/local.mk
include datasets/local.mk
include tests/local.mk
