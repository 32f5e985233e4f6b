libcore_la_SOURCES += \
	%D%/archive.c \
	%D%/archive.h \
	%D%/array.c \
	%D%/array.h \
	%D%/bzip2.c \
	%D%/bzip2.h \
	%D%/decode.c \
	%D%/decompress.c \
	%D%/encoding.c \
	%D%/encoding.h \
	%D%/folder.c \
	%D%/folder.h \
	%D%/json_text.h \
	%D%/lines.c \
	%D%/lines.h \
	%D%/stream.c \
	%D%/stream.h \
	%D%/whole_file.c \
	%D%/whole_file.h
