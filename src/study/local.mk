libcore_la_SOURCES += \
	%D%/characterize.c \
	%D%/experiment.h \
	%D%/perturb.c \
	%D%/plan.c \
	%D%/record.c \
	%D%/report.c \
	%D%/report.h \
	%D%/report_character.c \
	%D%/report_plots.c \
	%D%/runs_csv.c \
	%D%/settings.c \
	%D%/statistics.c \
	%D%/statistics.h \
	%D%/study.c \
	%D%/study.h \
	%D%/summarize.c \
	%D%/sweep.c \
	%D%/trace.c \
	%D%/traffic.c \
	%D%/trial.c \
	%D%/tune.c \
	%D%/tune_search.c \
	%D%/tuner.h
