libcore_la_SOURCES += \
	%D%/affinity.h \
	%D%/backend.h \
	%D%/backend_posix.c \
	%D%/cluster.c \
	%D%/cluster.h \
	%D%/ranks.c \
	%D%/team.c \
	%D%/team.h \
	%D%/thread_group.c \
	%D%/thread_group.h \
	%D%/transport.h

noinst_LTLIBRARIES += libbackend_openmp.la libbackend_tbb.la
libcore_la_LIBADD += libbackend_openmp.la libbackend_tbb.la
libbackend_openmp_la_SOURCES = %D%/affinity.c %D%/affinity.h %D%/backend_openmp.c
libbackend_openmp_la_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
# In a library of its own, so that everything else is linked as C.
libbackend_tbb_la_SOURCES = %D%/backend_tbb.cpp
libbackend_tbb_la_CXXFLAGS = -std=c++17 -fvisibility=hidden $(WARNINGS)
