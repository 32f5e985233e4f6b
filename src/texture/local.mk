libcore_la_SOURCES += \
	%D%/cooccurrence.c \
	%D%/features.c \
	%D%/formulas.h \
	%D%/levels.c \
	%D%/maps.c \
	%D%/plan.c \
	%D%/preview.c \
	%D%/preview.h \
	%D%/statistics.h \
	%D%/texture.h \
	%D%/tile.c \
	%D%/tile.h \
	%D%/trial.c \
	%D%/windows.c \
	%D%/windows.h
