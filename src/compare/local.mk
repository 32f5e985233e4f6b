libcore_la_SOURCES += \
	%D%/compare.c
