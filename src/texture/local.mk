libcore_la_SOURCES += \
	%D%/cooccurrence.c \
	%D%/features.c \
	%D%/levels.c \
	%D%/maps.c \
	%D%/plan.c \
	%D%/preview.c \
	%D%/preview.h \
	%D%/texture.h \
	%D%/tile.c \
	%D%/tile.h \
	%D%/windows.c \
	%D%/windows.h
