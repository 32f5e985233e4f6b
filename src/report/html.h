/* Self-contained HTML pages, in which text stays text. */
#ifndef BE_REPORT_HTML_H
#define BE_REPORT_HTML_H

#include "store/output.h"

void be_html_begin(be_output *page, const char *title);
void be_html_end(be_output *page);

void be_html_text(be_output *page, const char *text);
/* Writes an element around formatted text. `tag` may go on with attributes. */
void be_html_element(be_output *page, const char *tag, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `header` has a bar between its cells, and > before one that stands over numbers. Each be_html_row
 * starts a row. */
void be_html_table(be_output *page, const char *header);
void be_html_row(be_output *page);
/* Writes a cell with a number, or a dash if that is not finite. */
void be_html_number(be_output *page, int decimals, double value, const char *unit);
void be_html_end_table(be_output *page);

#endif
