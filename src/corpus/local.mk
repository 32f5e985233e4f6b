libcore_la_SOURCES += \
	%D%/build.c \
	%D%/corpus.c \
	%D%/corpus.h \
	%D%/counter.c \
	%D%/counter.h \
	%D%/documents.c \
	%D%/documents.h \
	%D%/draft.h \
	%D%/draft_write.c \
	%D%/export.c \
	%D%/from_matrix.c \
	%D%/from_text.c \
	%D%/links.c \
	%D%/links.h \
	%D%/pairs.c \
	%D%/pairs.h \
	%D%/record.c \
	%D%/titles.c \
	%D%/titles.h \
	%D%/tokenize.c \
	%D%/tokenize.h \
	%D%/vectors.c \
	%D%/vectors.h \
	%D%/vocabulary.c \
	%D%/vocabulary.h \
	%D%/word_list.c \
	%D%/word_list.h
