libcore_la_SOURCES += \
	%D%/checkpoint.c \
	%D%/converge.c \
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
	%D%/steps.h
