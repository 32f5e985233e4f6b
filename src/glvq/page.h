/* The sections of an evaluation's HTML page. */
#ifndef BE_GLVQ_PAGE_H
#define BE_GLVQ_PAGE_H

#include "glvq/evaluation.h"
#include "report/svg.h"

enum { BE_PAGE_WIDTH = 1060, BE_LONGEST_NAME = 24 };

typedef struct be_page {
    be_output *output;
    const be_assessment *assessment;
    const be_evaluation *shown;
    const be_glvq_model *model;
    be_samples samples;
    uint64_t *keys; /* Room to sort the classes, the features or the confusion's cells. */
} be_page;

be_status be_page_write_confusion(const be_page *self);
void be_page_write_roc(const be_page *self);
void be_page_write_calibration(const be_page *self);
be_status be_page_write_map(const be_page *page);

#endif
