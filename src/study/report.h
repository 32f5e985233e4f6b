/* The parts of report.html. */
#ifndef BE_STUDY_REPORT_H
#define BE_STUDY_REPORT_H

#include "report/html.h"
#include "report/plot.h"
#include "study/study.h"

typedef struct be_reporter {
    be_output *page;
    be_plotter plotter;
    const json_t *record, *summary, *configurations;
    const char *quality;
} be_reporter;

/* For a key: a configuration's name, or else the options in which it differs from the baseline. */
void be_report_label(const be_reporter *self, const json_t *configuration, const char *key,
                     char label[BE_OPTIONS_SIZE]);
/* A cell with a quality, in as many digits as matter. */
void be_report_quality(const be_reporter *self, double quality);

void be_plot_trade_off(be_reporter *self);
void be_plot_threads(be_reporter *self);
void be_plot_curves(be_reporter *self);
void be_plot_breakdown(be_reporter *self);
void be_report_character(be_reporter *self);

#endif
