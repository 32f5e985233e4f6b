# libcore holds everything, for programs that run from the build tree. Unit tests use its hidden symbols.
noinst_LTLIBRARIES += libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(DEPENDENCY_LIBS) -lstdc++ -lm

lib_LTLIBRARIES = libbesteffort.la
libbesteffort_la_SOURCES =
libbesteffort_la_LIBTOOLFLAGS =
libbesteffort_la_LIBADD = libcore.la
libbesteffort_la_LDFLAGS = -version-info 1:0:1 -export-symbols-regex '^be_' $(OPENMP_CFLAGS)

# It holds the folder of the modules, which a new prefix changes.
%D%/base/plugin.lo: Makefile

# Made as it is installed, so that it follows `make install prefix=...`.
EXTRA_DIST += %D%/besteffort.pc.in
pkgconfigdir = $(libdir)/pkgconfig
install-pkg-config:
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)'
	case '$(prefix)' in /usr) rpath= ;; *) rpath='-Wl,-rpath,$${libdir}' ;; esac; \
	sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' -e 's|@includedir[@]|$(includedir)|' \
	    -e 's|@version[@]|$(VERSION)|' -e "s|@rpath[@]|$$rpath|" \
	    -e 's|@private[@]|$(DEPENDENCY_LIBS) -lstdc++ -lm $(LIBS) $(OPENMP_CFLAGS) -pthread|' \
	    $(srcdir)/%D%/besteffort.pc.in >'$(DESTDIR)$(pkgconfigdir)/besteffort.pc'
	chmod 644 '$(DESTDIR)$(pkgconfigdir)/besteffort.pc'

pkginclude_HEADERS = \
	%D%/include/besteffort/algorithm.h \
	%D%/include/besteffort/arguments.h \
	%D%/include/besteffort/batch.h \
	%D%/include/besteffort/besteffort.h \
	%D%/include/besteffort/corpus.h \
	%D%/include/besteffort/dataset.h \
	%D%/include/besteffort/device.h \
	%D%/include/besteffort/eyes.h \
	%D%/include/besteffort/features.h \
	%D%/include/besteffort/files.h \
	%D%/include/besteffort/glvq.h \
	%D%/include/besteffort/image.h \
	%D%/include/besteffort/info.h \
	%D%/include/besteffort/loop.h \
	%D%/include/besteffort/main.h \
	%D%/include/besteffort/options.h \
	%D%/include/besteffort/profile.h \
	%D%/include/besteffort/queries.h \
	%D%/include/besteffort/random.h \
	%D%/include/besteffort/ranks.h \
	%D%/include/besteffort/rerank.h \
	%D%/include/besteffort/run.h \
	%D%/include/besteffort/samples.h \
	%D%/include/besteffort/ssi.h \
	%D%/include/besteffort/status.h \
	%D%/include/besteffort/study.h \
	%D%/include/besteffort/team.h \
	%D%/include/besteffort/texture.h \
	%D%/include/besteffort/training_data.h \
	%D%/include/besteffort/vector.h \
	%D%/include/besteffort/view.h

include %D%/base/local.mk
include %D%/kernels/local.mk
include %D%/threads/local.mk
include %D%/store/local.mk
include %D%/stream/local.mk
include %D%/table/local.mk
include %D%/image/local.mk
include %D%/device/local.mk
include %D%/runtime/local.mk
include %D%/report/local.mk
include %D%/study/local.mk
include %D%/corpus/local.mk
include %D%/ssi/local.mk
include %D%/glvq/local.mk
include %D%/rerank/local.mk
include %D%/texture/local.mk
include %D%/features/local.mk
include %D%/eyes/local.mk
include %D%/compare/local.mk
include %D%/plugins/local.mk
include %D%/python/local.mk
