libcore_la_SOURCES += \
	%D%/clutter.c \
	%D%/clutter.h \
	%D%/coarse_map.c \
	%D%/coarse_map.h \
	%D%/crops.c \
	%D%/crops.h \
	%D%/detect.c \
	%D%/draw.c \
	%D%/face_scan.c \
	%D%/face_train.c \
	%D%/face_verify.c \
	%D%/faces.c \
	%D%/faces.h \
	%D%/list.c \
	%D%/model.c \
	%D%/model.h \
	%D%/train.c
