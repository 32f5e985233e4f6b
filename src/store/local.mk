libcore_la_SOURCES += \
	%D%/container.h \
	%D%/container_read.c \
	%D%/container_write.c \
	%D%/info.c \
	%D%/outfile.c \
	%D%/outfile.h \
	%D%/output.c \
	%D%/output.h \
	%D%/spill.c \
	%D%/spill.h
