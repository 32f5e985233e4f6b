libcore_la_SOURCES += \
	%D%/cgroup.c \
	%D%/cgroup.h \
	%D%/clock.h \
	%D%/decimal.h \
	%D%/error.c \
	%D%/error.h \
	%D%/hash.h \
	%D%/json.h \
	%D%/json_dump.h \
	%D%/lexicon.c \
	%D%/lexicon.h \
	%D%/memory.c \
	%D%/memory.h \
	%D%/number.c \
	%D%/number.h \
	%D%/option.c \
	%D%/option.h \
	%D%/path.c \
	%D%/path.h \
	%D%/plugin.c \
	%D%/plugin.h \
	%D%/sanitizer.h \
	%D%/shuffle.c \
	%D%/shuffle.h \
	%D%/sort.c \
	%D%/sort.h \
	%D%/string_list.h
