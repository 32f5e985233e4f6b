libcore_la_SOURCES += \
	%D%/device.c \
	%D%/device.h \
	%D%/document.h \
	%D%/histograms.h \
	%D%/operations.h \
	%D%/ranking.h \
	%D%/times.c
