libcore_la_SOURCES += \
	%D%/basic.c \
	%D%/basic.h \
	%D%/evaluate.c \
	%D%/index.c \
	%D%/model.c \
	%D%/model.h \
	%D%/search.c \
	%D%/train.c \
	%D%/trainer.c \
	%D%/trainer.h \
	%D%/triples.c \
	%D%/triples.h \
	%D%/validate.c \
	%D%/validate.h
