libcore_la_SOURCES += \
	%D%/collection.c \
	%D%/collection.h \
	%D%/context_images.c \
	%D%/context_images.h \
	%D%/contextual.c \
	%D%/cpu.c \
	%D%/initialize.c \
	%D%/input.c \
	%D%/input.h \
	%D%/input_lists.c \
	%D%/input_names.c \
	%D%/input_shape.c \
	%D%/measures.c \
	%D%/page.c \
	%D%/plan.c \
	%D%/plan.h \
	%D%/ranking.c \
	%D%/rerank.c \
	%D%/rlsim.c \
	%D%/sort.c \
	%D%/source.c \
	%D%/source.h \
	%D%/spaces.c \
	%D%/steps.h \
	%D%/write.c
