#include "report/html.h"

#include "base/number.h"
#include "stream/encoding.h"

#include <math.h>
#include <string.h>

static const char STYLE[] =
    "body{font:16px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:68rem;"
    "margin:2rem auto;padding:0 1rem}h1{font-size:1.7rem;line-height:1.35}"
    "h2{font-size:1.3rem;margin-top:2.5rem;border-bottom:1px solid #d5dae1}.scroll{overflow-x:auto}"
    "table{border-collapse:collapse;font-size:.88rem;margin:1rem 0}"
    "th,td{padding:.25rem .6rem;border-bottom:1px solid #e3e7ec;text-align:left;vertical-align:top}"
    "th{vertical-align:bottom}.number{text-align:right;white-space:nowrap;"
    "font-variant-numeric:tabular-nums}figure{margin:1rem 0}svg{max-width:100%;height:auto}"
    "code,pre{font-size:.85rem}code{white-space:nowrap}pre{white-space:pre-wrap;overflow-wrap:"
    "anywhere;background:#f3f5f8;"
    "padding:.6rem}small{color:#566173}.warning{color:#a3300b}"
    ".item{display:inline-block;width:76px;margin:2px;padding:2px;vertical-align:top;font-size:"
    "11px;"
    "overflow-wrap:anywhere;border:3px solid #d5dae1}.item img{display:block;margin:auto}"
    ".lead{font-size:1.08rem;background:#f3f5f8;border-left:4px solid #0072b2;padding:.7rem 1rem}"
    "figure>svg{width:100%}.best{background:#eaf4fb}.caption{color:#566173;font-size:.9rem}"
    ".beside{display:flex;flex-wrap:wrap;gap:0 4rem;align-items:flex-start}.beside>figure{flex:0 1 "
    "418px}"
    ".right{border-color:#1b8a4a}.wrong{border:3px dashed #d1420f}";

void be_html_begin(be_output *page, const char *title) {
    be_output_print(page, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width\">\n");
    be_html_element(page, "title", "%s", title);
    be_output_print(page, "<style>%s</style></head><body>\n", STYLE);
}

void be_html_end(be_output *page) {
    be_output_print(page, "</body></html>\n");
}

void be_html_text(be_output *page, const char *text) {
    be_buffer clean = {0};
    if (be_append_printable(&clean, text, strlen(text)) != BE_OK)
        be_output_fail_memory(page);
    for (const char *c = clean.data; c && c < be_buffer_end(&clean); c++) {
        if (strchr("<>&\"'", *c))
            be_output_print(page, "&#%d;", *c);
        else
            be_output_write(page, c, 1);
    }
    be_buffer_free(&clean);
}

void be_html_element(be_output *page, const char *tag, const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    be_output_print(page, "<%s>", tag);
    be_html_text(page, text);
    be_output_print(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void be_html_table(be_output *page, const char *header) {
    be_output_print(page, "<div class=\"scroll\"><table><tr>");
    for (size_t length; *header; header += length + (header[length] == '|')) {
        length = strcspn(header, "|");
        bool is_numeric = *header == '>';
        be_html_element(page, is_numeric ? "th class=\"number\"" : "th", "%.*s",
                        (int)length - is_numeric, header + is_numeric);
    }
}

void be_html_row(be_output *page) {
    be_output_print(page, "</tr><tr>");
}

void be_html_number(be_output *page, int decimals, double value, const char *unit) {
    if (isfinite(value))
        be_html_element(page, "td class=\"number\"", "%.*f%s", decimals, value, unit);
    else
        be_html_element(page, "td class=\"number\"", "\u2013");
}

void be_html_end_table(be_output *page) {
    be_output_print(page, "</tr></table></div>\n");
}
