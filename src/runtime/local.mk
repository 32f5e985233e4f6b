libcore_la_SOURCES += \
	%D%/backend.h \
	%D%/checkpoint.c \
	%D%/cluster.c \
	%D%/cluster.h \
	%D%/converge.c \
	%D%/cpus.c \
	%D%/cpus.h \
	%D%/describe.c \
	%D%/describe.h \
	%D%/events.c \
	%D%/events.h \
	%D%/gate.c \
	%D%/gate.h \
	%D%/iterate.c \
	%D%/lockstep.c \
	%D%/meter.c \
	%D%/meter.h \
	%D%/model.c \
	%D%/model.h \
	%D%/options.c \
	%D%/probe.c \
	%D%/probe.h \
	%D%/relaxed.c \
	%D%/rows.c \
	%D%/run.c \
	%D%/schedule.c \
	%D%/schedule.h \
	%D%/settings.c \
	%D%/settings.h \
	%D%/state.h \
	%D%/steps.c \
	%D%/steps.h \
	%D%/team.c \
	%D%/team.h \
	%D%/transport.h

noinst_LTLIBRARIES += libbackend_openmp.la libbackend_tbb.la
libcore_la_LIBADD += libbackend_openmp.la libbackend_tbb.la
libbackend_openmp_la_SOURCES = %D%/backend_openmp.c
libbackend_openmp_la_CFLAGS = $(AM_CFLAGS) $(OPENMP_CFLAGS)
# In a library of its own, so that everything else is linked as C.
libbackend_tbb_la_SOURCES = %D%/backend_tbb.cpp
libbackend_tbb_la_CXXFLAGS = -std=c++17 -fvisibility=hidden $(WARNINGS)
