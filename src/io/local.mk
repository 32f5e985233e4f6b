libcore_la_SOURCES += \
	%D%/archive.c \
	%D%/archive.h \
	%D%/container.h \
	%D%/container_read.c \
	%D%/container_write.c \
	%D%/dataset.c \
	%D%/decompress.c \
	%D%/encoding.c \
	%D%/encoding.h \
	%D%/folder.c \
	%D%/folder.h \
	%D%/lines.c \
	%D%/lines.h \
	%D%/npy.c \
	%D%/npy.h \
	%D%/sheet.c \
	%D%/sheet.h \
	%D%/sparse.c \
	%D%/sparse.h \
	%D%/spill.c \
	%D%/spill.h \
	%D%/stream.c \
	%D%/stream.h
