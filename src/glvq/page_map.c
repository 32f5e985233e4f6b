/* The page's picture of the samples and the prototypes in two dimensions.
 *
 * The plane is that of the two main components, in the model's own metric, of the prototypes and
 * the samples. Differences between the classes' prototypes count most. The samples' labels have no
 * say, so the picture cannot flatter the model. */
#include "base/number.h"
#include "base/shuffle.h"
#include "base/sort.h"
#include "glvq/page.h"

#include <besteffort/random.h>
#include <besteffort/vector.h>

#include <math.h>

enum { MOST_SAMPLES = 2500, MOST_PROTOTYPES = 2000, MOST_VALUES = 1 << 22, FEWEST_ROWS = 16 };
enum { MOST_MARKS = 400, MOST_NAMED = 30, POWER_STEPS = 60, HEIGHT = 640, FRAME = 28 };
static const float WITHIN_CLASS_WEIGHT = 0.3F, SAMPLE_WEIGHT = 0.2F;

typedef struct map {
    const be_page *page;
    size_t prototypes, samples, columns; /* Rows are those prototypes and then those samples. */
    uint32_t *sources, *labels;
    float *rows, *weighted, *axes;
    be_spot *spots;
    be_chart chart;
} map;

/* Local matrices share no space, so such a model is drawn in that of the scaled features. */
static bool has_one_metric(const be_glvq_model *model) {
    return model->metric.kind == BE_RELEVANCE_DIAGONAL || model->metric.kind == BE_RELEVANCE_MATRIX;
}

static void place_row(const map *self, const float *values, float *row) {
    const be_glvq_model *model = self->page->model;
    be_matrix scaled = {has_one_metric(model) ? self->axes : row, 1, model->scaling.columns,
                        model->scaling.columns};
    be_scaling_apply(&model->scaling, values, scaled.values);
    if (has_one_metric(model))
        be_metric_project(&model->metric, 0, &scaled, row);
}

static be_status choose_rows(map *self) {
    const be_glvq_model *model = self->page->model;
    const be_samples *prototypes = be_glvq_model_prototypes(model), *samples = &self->page->samples;
    self->columns = be_max(model->scaling.columns,
                           has_one_metric(model) ? be_projected_stride(&model->metric) : 0);
    size_t most = be_max(MOST_VALUES / be_max(2 * self->columns, 1), FEWEST_ROWS);
    self->prototypes = be_min(prototypes->count, be_min(most, MOST_PROTOTYPES));
    self->samples = be_min(samples->count, be_min(most, MOST_SAMPLES));
    size_t count = self->prototypes + self->samples;
    BE_TRY(BE_NEW(self->sources, count));
    BE_TRY(BE_NEW(self->labels, count));
    BE_TRY(BE_NEW(self->spots, count));
    BE_TRY(BE_NEW(self->rows, count * self->columns));
    BE_TRY(BE_NEW(self->weighted, count * self->columns));
    BE_TRY(BE_NEW(self->axes, 3 * self->columns));
    be_shuffle order = be_shuffle_make(samples->count, 0, 0);
    for (size_t i = 0; i < count; i++) {
        const be_samples *from = i < self->prototypes ? prototypes : samples;
        size_t source = i < self->prototypes ? i * prototypes->count / self->prototypes
                                             : be_shuffle_at(&order, i - self->prototypes);
        self->sources[i] = (uint32_t)source;
        self->labels[i] = from->labels[source];
        place_row(self, from->values + source * from->features, self->rows + i * self->columns);
    }
    return BE_OK;
}

static void find_mean(const map *self, size_t first, size_t end, float *mean) {
    memset(mean, 0, self->columns * sizeof *mean);
    for (size_t i = first; i < end; i++)
        be_vector_add(mean, 1 / (float)(end - first), self->rows + i * self->columns,
                      self->columns);
}

static void add_difference(const map *self, size_t row, float weight, const float *from,
                           const float *less) {
    be_vector_add(self->weighted + row * self->columns, weight, from, self->columns);
    be_vector_add(self->weighted + row * self->columns, -weight, less, self->columns);
}

static size_t end_of_class(const map *self, size_t first) {
    size_t end = first;
    while (end < self->prototypes && self->labels[end] == self->labels[first])
        end++;
    return end;
}

/* Makes the rows whose scatter the axes follow. */
static void weigh_rows(const map *self) {
    float *mean = self->axes, *class_mean = mean + self->columns;
    float each = 1 / sqrtf((float)self->prototypes);
    find_mean(self, 0, self->prototypes, mean);
    for (size_t first = 0, end; first < self->prototypes; first = end) {
        end = end_of_class(self, first);
        find_mean(self, first, end, class_mean);
        for (size_t i = first; i < end; i++) {
            add_difference(self, i, each, class_mean, mean);
            add_difference(self, i, each * WITHIN_CLASS_WEIGHT, self->rows + i * self->columns,
                           class_mean);
        }
    }
    for (size_t i = self->prototypes; i < self->prototypes + self->samples; i++)
        add_difference(self, i, SAMPLE_WEIGHT / sqrtf((float)self->samples),
                       self->rows + i * self->columns, mean);
}

/* By power iteration. Data with too few dimensions leaves the axis at zero. */
static void find_axis(const map *self, size_t number) {
    size_t columns = self->columns;
    float *axis = self->axes + number * columns, *next = self->axes + 2 * columns;
    be_random random = be_random_stream(0, number);
    for (size_t c = 0; c < columns; c++)
        axis[c] = (float)be_random_unit(&random) - 0.5F;
    for (size_t step = 0; step < POWER_STEPS; step++) {
        memset(next, 0, columns * sizeof *next);
        for (size_t i = 0; i < self->prototypes + self->samples; i++) {
            const float *row = self->weighted + i * columns;
            be_vector_add(next, be_vector_dot(row, axis, columns), row, columns);
        }
        float before = sqrtf(be_vector_dot(next, next, columns));
        if (number > 0)
            be_vector_add(next, -be_vector_dot(next, self->axes, columns), self->axes, columns);
        float length = sqrtf(be_vector_dot(next, next, columns));
        for (size_t c = 0; c < columns; c++)
            axis[c] = length > 1e-3F * before && isfinite(length) ? next[c] / length : 0;
    }
}

/* The range leaves out the farthest hundredth on each side, which is then drawn at the edge. */
static be_status fit_axis(map *self, size_t number, be_axis *axis) {
    size_t count = self->prototypes + self->samples;
    uint64_t *keys;
    BE_TRY(BE_NEW(keys, 2 * count));
    find_axis(self, number);
    for (size_t i = 0; i < count; i++) {
        float value = be_vector_dot(self->rows + i * self->columns,
                                    self->axes + number * self->columns, self->columns);
        value = isfinite(value) ? value : 0;
        *(number == 0 ? &self->spots[i].x : &self->spots[i].y) = value;
        keys[i] = (uint64_t)be_float_order(value) << 32 | i;
    }
    be_sort_keys(keys, keys + count, count);
    be_spot low = self->spots[(uint32_t)keys[count / 100]],
            high = self->spots[(uint32_t)keys[count - 1 - count / 100]];
    free(keys);
    double span = number == 0 ? high.x - low.x : high.y - low.y, room = span > 0 ? span / 8 : 1;
    *axis = (be_axis){number == 0 ? "first component" : "second component",
                      (number == 0 ? low.x : low.y) - room, (number == 0 ? high.x : high.y) + room,
                      .has_no_ticks = true};
    return BE_OK;
}

static be_spot pixel_of(const map *self, size_t row) {
    const be_chart *chart = &self->chart;
    be_spot spot = be_chart_spot(chart, self->spots[row].x, self->spots[row].y);
    return (be_spot){fmin(fmax(spot.x, chart->left + 4), chart->left + chart->width - 4),
                     fmin(fmax(spot.y, chart->top + 4), chart->top + chart->height - 4)};
}

static void draw_marks(const map *self) {
    be_output *output = self->page->output;
    char colour[BE_COLOUR_SIZE];
    for (size_t i = self->prototypes; i < self->prototypes + self->samples; i++) {
        be_spot spot = pixel_of(self, i);
        const char *own = be_series_colour(self->labels[i], colour);
        if (self->page->assessment->predictions[self->sources[i]] == self->labels[i])
            be_output_print(
                output, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.8\" fill=\"%s\" opacity=\".5\"/>\n",
                spot.x, spot.y, own);
        else
            be_output_print(
                output,
                "<path d=\"M%.1f %.1fl7 7m0-7l-7 7\" stroke=\"%s\" stroke-width=\"1.7\"/>\n",
                spot.x - 3.5, spot.y - 3.5, own);
    }
    size_t marks = be_min(self->prototypes, MOST_MARKS);
    for (size_t mark = 0; mark < marks; mark++) {
        size_t i = mark * self->prototypes / marks;
        be_spot spot = pixel_of(self, i);
        be_output_print(
            output,
            "<path d=\"M%.1f %.1fl5.5 5.5-5.5 5.5-5.5-5.5z\" fill=\"%s\" stroke=\"#1c2430\">",
            spot.x, spot.y - 5.5, be_series_colour(self->labels[i], colour));
        be_html_element(output, "title", "%s", self->page->shown->class_names[self->labels[i]]);
        be_output_print(output, "</path>");
    }
}

/* Each class is named near the middle of its prototypes. */
static be_status name_classes(const map *self) {
    enum { SIZE = 17 };
    be_label_map room;
    be_status status = be_label_map_create(&room, BE_PAGE_WIDTH, HEIGHT, SIZE + 3);
    for (size_t first = 0, end; status == BE_OK && first < self->prototypes; first = end) {
        be_spot middle = {0, 0};
        end = end_of_class(self, first);
        for (size_t i = first; i < end; i++) {
            middle.x += pixel_of(self, i).x / (double)(end - first);
            middle.y += pixel_of(self, i).y / (double)(end - first);
        }
        char name[4 * BE_LONGEST_NAME + 4], colour[BE_COLOUR_SIZE], attributes[200];
        be_placed_label placed;
        be_shorten(self->page->shown->class_names[self->labels[first]], BE_LONGEST_NAME, name);
        be_format(attributes, sizeof attributes,
                  "text-anchor=\"middle\" font-size=\"%d\" font-weight=\"bold\" fill=\"%s\" "
                  "stroke=\"#fff\" "
                  "stroke-width=\"6\" stroke-linejoin=\"round\" paint-order=\"stroke\"",
                  SIZE, be_series_colour(self->labels[first], colour));
        if (be_place_label(&room, middle, name, false, &placed))
            be_svg_text(self->page->output, placed.middle, attributes, name, BE_LONGEST_NAME + 1);
    }
    be_label_map_free(&room);
    return status;
}

static be_status draw(map *self) {
    const be_page *page = self->page;
    self->chart =
        (be_chart){page->output, FRAME, 2, BE_PAGE_WIDTH - FRAME - 2, HEIGHT - FRAME - 2, {0}, {0}};
    BE_TRY(choose_rows(self));
    weigh_rows(self);
    BE_TRY(fit_axis(self, 0, &self->chart.x));
    BE_TRY(fit_axis(self, 1, &self->chart.y));
    be_html_element(page->output, "h2", "Samples and prototypes");
    be_svg_begin(page->output, "map", "The samples and the prototypes in two dimensions",
                 BE_PAGE_WIDTH, HEIGHT);
    be_chart_draw_axes(&self->chart);
    draw_marks(self);
    if (page->shown->classes <= MOST_NAMED)
        BE_TRY(name_classes(self));
    be_svg_end(page->output);
    be_html_element(
        page->output, "p class=\"caption\"",
        "\u25cf A sample that is right, \u2715 one that is wrong, in its true class's colour; "
        "\u25c6 a prototype. "
        "Shown are %zu of the %zu samples and %zu of the %zu prototypes, in the plane that spreads "
        "the "
        "classes' prototypes most%s. Classes that overlap here may be apart in other directions.",
        self->samples, page->samples.count, be_min(self->prototypes, MOST_MARKS),
        be_glvq_model_prototypes(page->model)->count,
        has_one_metric(page->model) ? ", in the learnt metric" : "");
    return BE_OK;
}

be_status be_page_write_map(const be_page *page) {
    map self = {.page = page};
    be_status status = draw(&self);
    void *blocks[] = {self.sources, self.labels, self.rows, self.weighted, self.axes, self.spots};
    for (size_t i = 0; i < BE_COUNT(blocks); i++)
        free(blocks[i]);
    return status;
}
