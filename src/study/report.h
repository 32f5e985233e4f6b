/* The parts of report.html. */
#ifndef BE_STUDY_REPORT_H
#define BE_STUDY_REPORT_H

#include "report/html.h"
#include "report/plot.h"
#include "study/summary.h"

typedef struct be_reporter {
    be_output *page;
    be_plotter plotter;
    const be_record *record;
    const be_summary *summary;
    const be_standing *standings; /* The summary's, of which the baseline's is the first. */
    size_t count;
    const char *quality_name;
} be_reporter;

/* Makes a label of a name, which may be "", and of those options that neither the name nor the
 * baseline's options imply. */
void be_report_label(const be_reporter *self, const char *name, const char *options,
                     char label[BE_OPTIONS_SIZE]);
/* Writes a cell with a quality, in as many digits as matter. */
void be_report_quality(const be_reporter *self, double quality);

void be_plot_trade_off(be_reporter *self);
void be_plot_threads(be_reporter *self);
void be_plot_curves(be_reporter *self);
void be_plot_breakdown(be_reporter *self);
void be_report_character(be_reporter *self);

#endif
