libcore_la_SOURCES += \
	%D%/html.c \
	%D%/html.h \
	%D%/labels.c \
	%D%/labels.h \
	%D%/plot.c \
	%D%/plot.h \
	%D%/svg.c \
	%D%/svg.h
