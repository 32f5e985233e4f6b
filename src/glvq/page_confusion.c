/* The page's confusion matrix, and its tables of the commonest mistakes and of the classes. */
#include "base/number.h"
#include "base/sort.h"
#include "glvq/page.h"

#include <math.h>

enum { MOST_COLUMNS = 30, MOST_BINS = 100, MOST_MISTAKES = 12, MOST_LISTED = 30, FEW_CLASSES = 6 };
static const char RIGHT[] = "0,114,178", WRONG[] = "213,94,0";

/* The root lets a rare mistake show beside a full diagonal. */
static double shade_of(double share) {
    return 0.08 + 0.8 * sqrt(share);
}

static void draw_cell(const be_page *self, const be_confusion_cell *cell, be_spot corner,
                      be_spot size) {
    const char *const *names = self->shown->class_names;
    double share = (double)cell->count / (double)be_class_size(self->assessment, cell->actual);
    char count[24], attributes[80];
    be_format(count, sizeof count, "%zu", cell->count);
    be_output_print(
        self->output,
        "<g><rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"rgba(%s,%.2f)\"/>",
        corner.x, corner.y, size.x - 1, size.y - 1, cell->actual == cell->predicted ? RIGHT : WRONG,
        shade_of(share));
    be_html_element(self->output, "title", "%s as %s: %zu, or %.1f%%", names[cell->actual],
                    names[cell->predicted], cell->count, 100 * share);
    be_format(attributes, sizeof attributes, "text-anchor=\"middle\" font-size=\"%.1f\"%s",
              fmin(BE_SVG_FONT_SIZE, (size.x - 2) / be_text_width(count, 1)),
              share > 0.5 ? " fill=\"#fff\"" : "");
    be_svg_text(self->output, (be_spot){corner.x + size.x / 2, corner.y + size.y / 2}, attributes,
                count, sizeof count);
    be_output_print(self->output, "</g>");
}

static void draw_matrix(const be_page *self) {
    const be_evaluation *shown = self->shown;
    double classes = (double)shown->classes, widest = 0;
    for (size_t c = 0; c < shown->classes; c++) {
        char name[4 * BE_LONGEST_NAME + 4];
        be_shorten(shown->class_names[c], BE_LONGEST_NAME, name);
        widest = fmax(widest, be_text_width(name, BE_SVG_FONT_SIZE));
    }
    be_spot size = {fmin(84, (BE_PAGE_WIDTH - 60 - widest) / classes),
                    fmax(22, fmin(44, 360 / classes))};
    bool turns = widest > size.x - 4;
    be_chart chart = {
        self->output, widest + 44, turns ? widest + 14 : 26, size.x * classes, size.y * classes,
        {0},          {0}};
    be_svg_begin(self->output, "confusion", "The confusion matrix", chart.left + chart.width + 10,
                 chart.top + chart.height + 30);
    for (size_t c = 0; c < shown->classes; c++) {
        be_spot head = {chart.left + ((double)c + 0.5) * size.x, chart.top - (turns ? 6 : 12)};
        char turned[80];
        be_format(turned, sizeof turned, "transform=\"rotate(-90 %.1f %.1f)\"", head.x, head.y);
        be_svg_text(self->output, head, turns ? turned : "text-anchor=\"middle\"",
                    shown->class_names[c], BE_LONGEST_NAME);
        be_svg_text(self->output, (be_spot){chart.left - 8, chart.top + ((double)c + 0.5) * size.y},
                    "text-anchor=\"end\"", shown->class_names[c], BE_LONGEST_NAME);
        be_output_print(self->output,
                        "<path d=\"M%.1f %.1fh%.1fM%.1f %.1fv%.1f\" stroke=\"#eef1f4\"/>",
                        chart.left, chart.top + (double)c * size.y - 0.5, chart.width,
                        chart.left + (double)c * size.x - 0.5, chart.top, chart.height);
    }
    for (const be_confusion_cell *one = shown->cells; one < shown->cells + shown->cell_count; one++)
        draw_cell(self, one,
                  (be_spot){chart.left + one->predicted * size.x, chart.top + one->actual * size.y},
                  size);
    chart.x = (be_axis){"predicted class", .has_no_ticks = true};
    chart.y = (be_axis){"", .has_no_ticks = true};
    be_chart_draw_axes(&chart);
    char turned[80];
    be_spot side = {12, chart.top + chart.height / 2};
    be_format(turned, sizeof turned, "text-anchor=\"middle\" transform=\"rotate(-90 12 %.1f)\"",
              side.y);
    be_svg_text(self->output, side, turned, "true class", BE_LONGEST_NAME);
    be_svg_end(self->output);
}

typedef struct bin {
    size_t right, wrong;
} bin;

static void draw_bins(const be_page *self, const bin *bins, size_t side) {
    enum { SIZE = 600 };
    double step = (double)SIZE / (double)side;
    be_chart chart = {self->output,
                      30,
                      4,
                      SIZE,
                      SIZE,
                      {"predicted class, from the first to the last", .has_no_ticks = true},
                      {"true class, from the last to the first", .has_no_ticks = true}};
    be_svg_begin(self->output, "confusion", "The confusion matrix", SIZE + 40, SIZE + 36);
    for (size_t row = 0; row < side; row++) {
        size_t total = 0;
        for (size_t column = 0; column < side; column++)
            total += bins[row * side + column].right + bins[row * side + column].wrong;
        for (size_t column = 0; column < side; column++) {
            bin one = bins[row * side + column];
            if (one.right + one.wrong > 0)
                be_output_print(self->output,
                                "<path d=\"M%.1f %.1fh%.1fv%.1fh-%.1fz\" fill=\"rgba(%s,%.2f)\"/>",
                                chart.left + (double)column * step, chart.top + (double)row * step,
                                step, step, step, one.right >= one.wrong ? RIGHT : WRONG,
                                shade_of((double)(one.right + one.wrong) / (double)total));
        }
    }
    be_chart_draw_axes(&chart);
    be_svg_end(self->output);
}

static be_status draw_picture(const be_page *self) {
    const be_evaluation *shown = self->shown;
    size_t each = be_divide_up(shown->classes, MOST_BINS),
           side = be_divide_up(shown->classes, each);
    bin *bins;
    BE_TRY(BE_NEW(bins, side * side));
    for (const be_confusion_cell *one = shown->cells; one < shown->cells + shown->cell_count;
         one++) {
        bin *place = &bins[one->actual / each * side + one->predicted / each];
        *(one->actual == one->predicted ? &place->right : &place->wrong) += one->count;
    }
    draw_bins(self, bins, side);
    free(bins);
    if (each > 1)
        be_html_element(self->output, "p class=\"caption\"",
                        "A square stands for %zu classes on each side, and is blue if most of its "
                        "samples are right.",
                        each);
    return BE_OK;
}

static void write_mistakes(const be_page *self) {
    const be_evaluation *shown = self->shown;
    size_t count = 0;
    for (size_t i = 0; i < shown->cell_count; i++)
        if (shown->cells[i].actual != shown->cells[i].predicted)
            self->keys[count++] = (uint64_t) ~(uint32_t)shown->cells[i].count << 32 | i;
    if (count == 0)
        return;
    be_sort_keys(self->keys, self->keys + count, count);
    be_output_print(self->output, "<div>");
    be_html_element(self->output, "h3", "The commonest mistakes");
    be_html_table(self->output, "True class|Taken for|>Samples|>Of the class");
    for (size_t i = 0; i < be_min(count, MOST_MISTAKES); i++) {
        const be_confusion_cell *cell = &shown->cells[(uint32_t)self->keys[i]];
        be_html_row(self->output);
        be_html_element(self->output, "td", "%s", shown->class_names[cell->actual]);
        be_html_element(self->output, "td", "%s", shown->class_names[cell->predicted]);
        be_html_number(self->output, 0, (double)cell->count, "");
        be_html_number(
            self->output, 1,
            100 * (double)cell->count / (double)be_class_size(self->assessment, cell->actual), "%");
    }
    be_html_end_table(self->output);
    be_output_print(self->output, "</div>");
}

typedef struct class_counts {
    double right, predicted;
} class_counts;

static void write_classes(const be_page *self, const class_counts *counts) {
    const be_evaluation *shown = self->shown;
    bool lists_all = shown->classes <= MOST_LISTED;
    for (size_t c = 0; c < shown->classes; c++) {
        size_t size = be_class_size(self->assessment, c);
        float recall = size > 0 ? (float)(counts[c].right / (double)size) : 2;
        self->keys[c] = (lists_all ? 0 : (uint64_t)be_float_order(recall) << 32) | c;
    }
    be_sort_keys(self->keys, self->keys + shown->classes, shown->classes);
    be_output_print(self->output, "<div>");
    be_html_element(self->output, "h3",
                    lists_all ? "The classes" : "The classes with the lowest recall");
    be_html_table(self->output, "Class|>Samples|>Recall|>Precision|>AUC");
    for (size_t i = 0; i < (lists_all ? shown->classes : MOST_MISTAKES); i++) {
        size_t c = (uint32_t)self->keys[i];
        double size = (double)be_class_size(self->assessment, c);
        be_html_row(self->output);
        be_html_element(self->output, "td", "%s", shown->class_names[c]);
        be_html_number(self->output, 0, size, "");
        be_html_number(self->output, 1, 100 * counts[c].right / size, "%");
        be_html_number(self->output, 1, 100 * counts[c].right / counts[c].predicted, "%");
        be_html_number(self->output, 4, shown->class_auc[c], "");
    }
    be_html_end_table(self->output);
    be_output_print(self->output, "</div>");
}

be_status be_page_write_confusion(const be_page *self) {
    const be_evaluation *shown = self->shown;
    be_html_element(self->output, "h2", "Confusion matrix");
    if (shown->classes <= MOST_COLUMNS)
        draw_matrix(self);
    else
        BE_TRY(draw_picture(self));
    class_counts *counts;
    BE_TRY(BE_NEW(counts, shown->classes));
    for (const be_confusion_cell *one = shown->cells; one < shown->cells + shown->cell_count;
         one++) {
        counts[one->predicted].predicted += (double)one->count;
        counts[one->predicted].right += one->actual == one->predicted ? (double)one->count : 0;
    }
    be_output_print(self->output, "<div class=\"beside\">");
    write_classes(self, counts);
    if (shown->classes >= FEW_CLASSES)
        write_mistakes(self);
    be_output_print(self->output, "</div>\n");
    free(counts);
    return BE_OK;
}
