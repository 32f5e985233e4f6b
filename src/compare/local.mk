libcore_la_SOURCES += \
	%D%/compare.c \
	%D%/graphics.c \
	%D%/histogram.c \
	%D%/histogram.h \
	%D%/hyphens.c \
	%D%/hyphens.h
