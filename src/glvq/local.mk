libcore_la_SOURCES += \
	%D%/evaluation.c \
	%D%/metric.c \
	%D%/metric.h \
	%D%/metric_start.c \
	%D%/model.c \
	%D%/model.h \
	%D%/model_file.c \
	%D%/neighbours.c \
	%D%/neighbours.h \
	%D%/part_steps.c \
	%D%/predict.c \
	%D%/relevance_steps.c \
	%D%/relevances.c \
	%D%/scaling.c \
	%D%/scaling.h \
	%D%/scaling_fit.c \
	%D%/steps.c \
	%D%/steps.h \
	%D%/study.c \
	%D%/train.c \
	%D%/trainer.c \
	%D%/trainer.h \
	%D%/trainer_algorithm.c
