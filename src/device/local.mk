libcore_la_SOURCES += \
	%D%/coding.h \
	%D%/device.c \
	%D%/device.h \
	%D%/document.h \
	%D%/drivers.c \
	%D%/histograms.h \
	%D%/operations.h \
	%D%/ranking.h \
	%D%/times.c
