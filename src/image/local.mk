libcore_la_SOURCES += \
	%D%/exif.c \
	%D%/folder.c \
	%D%/gif.c \
	%D%/image.c \
	%D%/image.h \
	%D%/jpeg.c \
	%D%/png.c \
	%D%/pnm.c \
	%D%/raster.c \
	%D%/raster.h \
	%D%/tiff.h \
	%D%/tiff_bands.c \
	%D%/tiff_bands.h \
	%D%/tiff_directory.c \
	%D%/tiff_directory.h \
	%D%/tiff_no_data.c \
	%D%/tiff_read.c \
	%D%/tiff_samples.c \
	%D%/tiff_write.c
