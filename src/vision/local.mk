libcore_la_SOURCES += \
	%D%/clutter.c \
	%D%/clutter.h \
	%D%/crops.c \
	%D%/crops.h \
	%D%/detect.c \
	%D%/draw.c \
	%D%/eye_list.c \
	%D%/eye_model.c \
	%D%/eye_model.h \
	%D%/eye_train.c \
	%D%/face_scan.c \
	%D%/face_train.c \
	%D%/faces.c \
	%D%/faces.h \
	%D%/gradient.c \
	%D%/gradient.h \
	%D%/pyramid.c \
	%D%/pyramid.h
