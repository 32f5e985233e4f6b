libcore_la_SOURCES += \
	%D%/evaluation.c \
	%D%/model.c \
	%D%/model.h \
	%D%/model_file.c \
	%D%/predict.c \
	%D%/scaling.c \
	%D%/scaling.h \
	%D%/steps.c \
	%D%/steps.h \
	%D%/study.c \
	%D%/train.c \
	%D%/trainer.c \
	%D%/trainer.h
