libcore_la_SOURCES += \
	%D%/array_write.c \
	%D%/array_write.h \
	%D%/cells.c \
	%D%/cells.h \
	%D%/classes.c \
	%D%/classes.h \
	%D%/dataset.c \
	%D%/huge_pages.c \
	%D%/huge_pages.h \
	%D%/number_text.c \
	%D%/number_text.h \
	%D%/ratings.c \
	%D%/samples.c \
	%D%/samples.h \
	%D%/samples_columns.c \
	%D%/samples_read.c \
	%D%/samples_sheet.c \
	%D%/sentences.c \
	%D%/sheet.c \
	%D%/sheet.h \
	%D%/sparse.c \
	%D%/sparse.h \
	%D%/text_forms.c
