libcore_la_SOURCES += \
	%D%/color.c \
	%D%/gradient.c \
	%D%/gradient.h \
	%D%/gradient_features.c \
	%D%/pyramid.c \
	%D%/pyramid.h
