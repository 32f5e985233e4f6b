# Modules are linked by hand, so that they are built even where shared libraries are not.
plugindir = $(pkglibdir)
plugin_PROGRAMS =
MODULE_LINK = $(CCLD) $(AM_CFLAGS) $(CFLAGS) -shared $(LDFLAGS) -o $@

EXTRA_DIST += $(OPENCL_KERNELS)
OPENCL_KERNELS = %D%/opencl/contextual.cl %D%/opencl/histograms.cl %D%/opencl/maps.cl \
	%D%/opencl/nearest.cl %D%/opencl/ranking.cl %D%/opencl/rerank.cl %D%/opencl/sort.cl

if HAVE_OPENCL
plugin_PROGRAMS += plugins/opencl.so
plugins_opencl_so_SOURCES = %D%/opencl/devices.c %D%/opencl/histograms.c %D%/opencl/host.c \
	%D%/opencl/host.h %D%/opencl/launch.c %D%/opencl/maps.c %D%/opencl/nearest.c \
	%D%/opencl/remote.c %D%/opencl/remote.h %D%/opencl/rerank.c %D%/opencl/storage.h
plugins_opencl_so_CFLAGS = $(AM_CFLAGS) -fPIC $(OPENCL_CFLAGS)
plugins_opencl_so_LDADD = $(OPENCL_LIBS) -lm
plugins_opencl_so_LINK = $(MODULE_LINK)
$(plugins_opencl_so_OBJECTS): plugins/kernels.stamp
CLEANFILES += plugins/*.cl plugins/kernels.stamp

# A driver is given each program as one string, with the text of what it includes.
plugins/kernels.stamp: $(OPENCL_KERNELS) %D%/opencl/storage.h src/device/coding.h \
		src/rerank/context_filter.h src/texture/formulas.h src/texture/statistics.h
	$(AM_V_GEN)$(MKDIR_P) plugins && for file in $(OPENCL_KERNELS); do \
	    $(AWK) -F '"' -v root='$(srcdir)/src/' '$$1 != "#include " { print; next } \
	        { while ((getline line <(root $$2)) > 0) if (line !~ /^#include/) print line }' \
	        $(srcdir)/$$file >plugins/$${file##*/} || exit; \
	done && touch $@
endif

if HAVE_POPPLER
plugin_PROGRAMS += plugins/pdf.so
plugins_pdf_so_SOURCES = %D%/pdf/drawing.c %D%/pdf/drawing.h %D%/pdf/paths.c %D%/pdf/pdf.c \
	%D%/pdf/pixels.c
plugins_pdf_so_CFLAGS = $(AM_CFLAGS) -fPIC $(POPPLER_CFLAGS)
plugins_pdf_so_LDADD = $(POPPLER_LIBS) -lm
plugins_pdf_so_LINK = $(MODULE_LINK)
endif

if HAVE_MPI
plugin_PROGRAMS += plugins/mpi.so
plugins_mpi_so_SOURCES = %D%/mpi/mpi.c
plugins_mpi_so_CFLAGS = $(AM_CFLAGS) -fPIC $(MPI_CFLAGS)
plugins_mpi_so_LDADD = $(MPI_LIBS)
plugins_mpi_so_LINK = $(MODULE_LINK)
endif
