#include "report/svg.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TEXT = 120 };

void be_svg_begin(be_output *page, const char *id, const char *description, double width,
                  double height) {
    be_output_print(
        page,
        "<figure id=\"%s\"><svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %.0f %.0f\" "
        "style=\"max-width:min(100%%,%.0fpx)\" font-size=\"%d\" fill=\"#1c2430\">\n",
        id, description, width, height, width, BE_SVG_FONT_SIZE);
}

void be_svg_end(be_output *page) {
    be_output_print(page, "</svg></figure>\n");
}

void be_shorten(const char *text, size_t most, char *shortened) {
    size_t length = 0;
    for (size_t characters = 0; text[length] && length < 4 * most; length++)
        if ((text[length] & 0xc0) != 0x80 && characters++ == most)
            break;
    be_format(shortened, 4 * most + 4, "%.*s%s", (int)length, text, text[length] ? "\u2026" : "");
}

void be_svg_text(be_output *page, be_spot spot, const char *attributes, const char *text,
                 size_t most) {
    char tag[256], shortened[4 * LONGEST_TEXT + 4];
    be_format(tag, sizeof tag, "text x=\"%.1f\" y=\"%.1f\" dy=\".35em\" %s", spot.x, spot.y,
              attributes);
    be_shorten(text, be_min(most, LONGEST_TEXT), shortened);
    be_html_element(page, tag, "%s", shortened);
}

static double share_of(const be_axis *axis, double value) {
    return axis->is_logarithmic
               ? log(fmax(value, axis->low) / axis->low) / log(axis->high / axis->low)
               : (value - axis->low) / (axis->high - axis->low);
}

be_spot be_chart_spot(const be_chart *chart, double x, double y) {
    return (be_spot){chart->left + chart->width * share_of(&chart->x, x),
                     chart->top + chart->height * (1 - share_of(&chart->y, y))};
}

static void draw_tick(const be_chart *chart, const be_axis *axis, double value) {
    char text[32];
    bool is_x = axis == &chart->x;
    be_spot spot = be_chart_spot(chart, is_x ? value : chart->x.low, is_x ? chart->y.low : value);
    be_output_print(chart->page, "<path d=\"M%.1f %.1f%c%.1f\" stroke=\"#e3e7ec\"/>", spot.x,
                    spot.y, is_x ? 'v' : 'h', is_x ? -chart->height : chart->width);
    be_format(text, sizeof text, "%g", value);
    be_svg_text(chart->page, is_x ? (be_spot){spot.x, spot.y + 13} : (be_spot){spot.x - 6, spot.y},
                is_x ? "text-anchor=\"middle\"" : "text-anchor=\"end\"", text, sizeof text);
}

/* A logarithmic axis runs from one power of ten to another, and any other has five steps. */
static void draw_ticks(const be_chart *chart, const be_axis *axis) {
    size_t steps = axis->is_logarithmic ? (size_t)lround(log10(axis->high / axis->low)) : 5;
    for (size_t i = 0; !axis->has_no_ticks && i <= steps; i++)
        draw_tick(chart, axis,
                  axis->is_logarithmic
                      ? axis->low * pow(10, (double)i)
                      : axis->low + (axis->high - axis->low) * (double)i / (double)steps);
}

void be_chart_draw_axes(const be_chart *chart) {
    char turned[96];
    be_spot side = {chart->left - (chart->y.has_no_ticks ? 14 : 46),
                    chart->top + chart->height / 2};
    be_spot foot = {chart->left + chart->width / 2,
                    chart->top + chart->height + (chart->x.has_no_ticks ? 16 : 34)};
    draw_ticks(chart, &chart->x);
    draw_ticks(chart, &chart->y);
    be_output_print(chart->page,
                    "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"none\" "
                    "stroke=\"#8a94a3\"/>\n",
                    chart->left, chart->top, chart->width, chart->height);
    be_format(turned, sizeof turned, "text-anchor=\"middle\" transform=\"rotate(-90 %.1f %.1f)\"",
              side.x, side.y);
    be_svg_text(chart->page, foot, "text-anchor=\"middle\"", chart->x.title, LONGEST_TEXT);
    be_svg_text(chart->page, side, turned, chart->y.title, LONGEST_TEXT);
}

/* Okabe and Ito's palette, and then hues that are a golden angle apart. */
const char *be_series_colour(size_t series, char colour[BE_COLOUR_SIZE]) {
    static const char *const FIRST[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                        "#e69f00", "#56b4e9", "#6a3d9a"};
    if (series < BE_COUNT(FIRST))
        return FIRST[series];
    be_format(colour, BE_COLOUR_SIZE, "hsl(%zu,65%%,%zu%%)", (series * 1375 / 10 + 120) % 360,
              32 + series % 3 * 11);
    return colour;
}
