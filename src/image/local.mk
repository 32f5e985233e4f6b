libcore_la_SOURCES += \
	%D%/folder.c \
	%D%/gif.c \
	%D%/image.c \
	%D%/image.h \
	%D%/jpeg.c \
	%D%/png.c \
	%D%/pnm.c \
	%D%/raster.c \
	%D%/raster.h \
	%D%/raster_tiff.c \
	%D%/tiff.h \
	%D%/tiff_read.c \
	%D%/tiff_write.c
