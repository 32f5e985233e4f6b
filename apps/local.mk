# A client of the library like any other: it sees only the public headers, and a test links its
# objects against the shared library. The command itself is linked to the core, so that it runs from
# the build tree and needs no library path.
bin_PROGRAMS += besteffort
besteffort_CPPFLAGS = -D_GNU_SOURCE -include config.h $(PUBLIC_CPPFLAGS) $(DEPENDENCY_CFLAGS)
besteffort_LDADD = libcore.la
besteffort_LDFLAGS = $(OPENMP_CFLAGS)
besteffort_SOURCES = \
	%D%/arrays.c \
	%D%/arrays.h \
	%D%/command.c \
	%D%/command.h \
	%D%/compare.c \
	%D%/corpus_build.c \
	%D%/corpus_export.c \
	%D%/corpus_split.c \
	%D%/eyes.c \
	%D%/eyes.h \
	%D%/eyes_crop.c \
	%D%/eyes_detect.c \
	%D%/eyes_eval.c \
	%D%/eyes_train.c \
	%D%/features.c \
	%D%/features_texture.c \
	%D%/glvq_eval.c \
	%D%/glvq_export.c \
	%D%/glvq_predict.c \
	%D%/glvq_setup.c \
	%D%/glvq_setup.h \
	%D%/glvq_train.c \
	%D%/image_list.c \
	%D%/image_list.h \
	%D%/info.c \
	%D%/main.c \
	%D%/print.c \
	%D%/print.h \
	%D%/progress.c \
	%D%/rerank.c \
	%D%/signals.c \
	%D%/signals.h \
	%D%/ssi_eval.c \
	%D%/ssi_export.c \
	%D%/ssi_index.c \
	%D%/ssi_results.c \
	%D%/ssi_results.h \
	%D%/ssi_score.c \
	%D%/ssi_search.c \
	%D%/ssi_setup.c \
	%D%/ssi_setup.h \
	%D%/ssi_train.c \
	%D%/ssi_use.c \
	%D%/ssi_use.h \
	%D%/study_from.c \
	%D%/study_glvq.c \
	%D%/study_ssi.c \
	%D%/studying.c \
	%D%/studying.h \
	%D%/support.c \
	%D%/support.h \
	%D%/tables.c \
	%D%/tables.h \
	%D%/texture.c \
	%D%/texture_options.c \
	%D%/texture_options.h \
	%D%/training.c \
	%D%/training.h

EXTRA_DIST += %D%/completion.sh %D%/make_man_pages.sh
completiondir = $(datadir)/bash-completion/completions
install-shell-help: besteffort$(EXEEXT)
	$(MKDIR_P) '$(DESTDIR)$(completiondir)' '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_DATA) $(srcdir)/%D%/completion.sh '$(DESTDIR)$(completiondir)/besteffort'
if !CROSS_COMPILING
	umask 022 && bash $(srcdir)/%D%/make_man_pages.sh ./besteffort$(EXEEXT) '$(DESTDIR)$(mandir)/man1'
endif
