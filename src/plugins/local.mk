# Modules are linked by hand, so that they are built even where shared libraries are not.
plugindir = $(pkglibdir)
plugin_PROGRAMS =
MODULE_LINK = $(CCLD) $(AM_CFLAGS) $(CFLAGS) -shared $(LDFLAGS) -o $@

EXTRA_DIST += $(OPENCL_KERNELS)
OPENCL_KERNELS = %D%/opencl/histograms.cl %D%/opencl/rerank.cl %D%/opencl/sort.cl

if HAVE_OPENCL
plugin_PROGRAMS += plugins/opencl.so
plugins_opencl_so_SOURCES = %D%/opencl/devices.c %D%/opencl/host.c %D%/opencl/host.h \
	%D%/opencl/histograms.c %D%/opencl/rerank.c
plugins_opencl_so_CFLAGS = $(AM_CFLAGS) -fPIC $(OPENCL_CFLAGS) \
	-DBE_KERNEL_FOLDER='"$(srcdir)/%D%/opencl"'
plugins_opencl_so_LDADD = $(OPENCL_LIBS) -lm
plugins_opencl_so_LINK = $(MODULE_LINK)
$(plugins_opencl_so_OBJECTS): $(OPENCL_KERNELS)
endif

if HAVE_POPPLER
plugin_PROGRAMS += plugins/pdf.so
plugins_pdf_so_SOURCES = %D%/pdf/drawing.cpp %D%/pdf/drawing.h %D%/pdf/pdf.c
plugins_pdf_so_CFLAGS = $(AM_CFLAGS) -fPIC $(POPPLER_CFLAGS)
plugins_pdf_so_CXXFLAGS = -fPIC -fvisibility=hidden $(WARNINGS) $(POPPLER_CXXFLAGS)
plugins_pdf_so_LDADD = $(POPPLER_LIBS) -lstdc++ -lm
plugins_pdf_so_LINK = $(MODULE_LINK)
endif

if HAVE_MPI
plugin_PROGRAMS += plugins/mpi.so
plugins_mpi_so_SOURCES = %D%/mpi/mpi.c
plugins_mpi_so_CFLAGS = $(AM_CFLAGS) -fPIC $(MPI_CFLAGS)
plugins_mpi_so_LDADD = $(MPI_LIBS)
plugins_mpi_so_LINK = $(MODULE_LINK)
endif
