libcore_la_SOURCES += \
	%D%/container.h \
	%D%/container_read.c \
	%D%/container_write.c \
	%D%/output.c \
	%D%/output.h \
	%D%/spill.c \
	%D%/spill.h
