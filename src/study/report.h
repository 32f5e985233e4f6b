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
    const char *quality_name; /* As prose has it. */
} be_reporter;

/* From report_names.c. An option is shared if it has one value wherever it applies. */
bool be_is_shared_option(const be_reporter *self, const be_option_value *option);
/* Whether the option is part of what tells this configuration from the others and the baseline. */
bool be_is_telling_option(const be_reporter *self, const be_configuration *configuration,
                          const be_option_value *option);
/* A short name, without the option named `omitted`, which may be NULL. */
void be_report_label(const be_reporter *self, size_t index, const char *omitted,
                     char label[BE_OPTIONS_SIZE]);

/* Writes a cell with a quality, in as many digits as matter. */
void be_report_quality(const be_reporter *self, double quality);
int be_quality_decimals(const be_reporter *self, double quality);

/* An estimate from one round has no interval, and is drawn as a point. */
static inline be_estimate be_with_bounds(be_estimate estimate) {
    return (be_estimate){estimate.mean, isfinite(estimate.low) ? estimate.low : estimate.mean,
                         isfinite(estimate.high) ? estimate.high : estimate.mean};
}

void be_plot_trade_off(be_reporter *reporter);
void be_plot_threads(be_reporter *self);
void be_plot_curves(be_reporter *self);
void be_report_profile(be_reporter *self);
void be_report_character(be_reporter *self);

#endif
