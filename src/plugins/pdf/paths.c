/* What is measured of each subpath that cairo fills or strokes. */
#include "plugins/pdf/drawing.h"

#include <math.h>

/* cairo rounds positions to 1/256 of the device's unit, so nearer ones than this are the same. */
static const double ROUNDING = 1.0 / 64;

/* The course of a subpath along one axis of the page. */
typedef struct course {
    double first, last, least, greatest;
    int direction;
    size_t reversals;
} course;

/* Returns whether it moved. */
static bool advance(course *self, double to, double tolerance) {
    int direction = (to > self->last + tolerance) - (to < self->last - tolerance);
    self->reversals += direction * self->direction < 0;
    self->direction = direction ? direction : self->direction;
    self->last = to;
    self->least = fmin(self->least, to);
    self->greatest = fmax(self->greatest, to);
    return direction != 0;
}

static double middle(const course *self) {
    return (self->least + self->greatest) / 2;
}

/* Measures the subpath that starts at `at`, and returns where the next one does. */
static int measure(const cairo_path_t *whole, int at, const cairo_matrix_t *to_page,
                   double tolerance, be_document_path *path, course *x, course *y) {
    path->is_upright = true;
    for (int start = at; at < whole->num_data; at += whole->data[at].header.length) {
        const cairo_path_data_t *step = &whole->data[at];
        if (at > start && step->header.type == CAIRO_PATH_MOVE_TO)
            break;
        double across = x->first, down = y->first;
        if (step->header.type != CAIRO_PATH_CLOSE_PATH) {
            across = step[step->header.length - 1].point.x;
            down = step[step->header.length - 1].point.y;
            cairo_matrix_transform_point(to_page, &across, &down);
        }
        if (at == start) {
            *x = (course){across, across, across, across, 0, 0};
            *y = (course){down, down, down, down, 0, 0};
            continue;
        }
        int axes = advance(x, across, tolerance) + advance(y, down, tolerance);
        bool is_curve = step->header.type == CAIRO_PATH_CURVE_TO;
        path->segments += axes > 0 || step->header.type != CAIRO_PATH_CLOSE_PATH;
        path->is_curved |= is_curve;
        path->is_upright &= axes < 2 && !is_curve;
    }
    bool returns = hypot(x->last - x->first, y->last - y->first) <= tolerance;
    path->is_closed =
        path->paint == BE_PAINT_FILL || (returns && (path->is_curved || path->segments > 2));
    path->is_rectangle = path->is_closed && path->is_upright && path->segments + !returns == 4;
    path->across = x->greatest - x->least;
    path->down = y->greatest - y->least;
    path->reversals = MIN(x->reversals, y->reversals);
    return at;
}

/* Many programs begin a page or a plot by filling it with white, which draws nothing. */
static bool is_background(const be_pdf_page *page, const be_document_path *path) {
    return path->paint == BE_PAINT_FILL && path->is_rectangle &&
           (path->color[0] & path->color[1] & path->color[2]) == UINT8_MAX &&
           2 * path->across * path->down > page->width * page->height;
}

/* Outlined and emboldened text reaches cairo as strokes, which lie in the boxes of its letters. */
static bool is_lettering(const be_pdf_page *page, const be_document_path *path, double x,
                         double y) {
    for (guint i = 0; path->paint != BE_PAINT_FILL && path->is_closed && i < page->letter_count;
         i++) {
        const PopplerRectangle *box = &page->letters[i];
        if ((x - box->x1) * (x - box->x2) < 0 && (y - box->y1) * (y - box->y2) < 0 &&
            fmax(path->across, path->down) < fmax(fabs(box->x2 - box->x1), fabs(box->y2 - box->y1)))
            return true;
    }
    return false;
}

bool be_pdf_solid_color(cairo_t *context, uint8_t *color) {
    double rgb[3], alpha;
    if (cairo_pattern_get_rgba(cairo_get_source(context), rgb, rgb + 1, rgb + 2, &alpha))
        return false;
    for (size_t channel = 0; channel < 3; channel++)
        color[channel] = (uint8_t)lround(UINT8_MAX * rgb[channel]);
    return alpha > 0;
}

/* The root of the mean square of how far a matrix stretches each axis. */
static double stretch(const cairo_matrix_t *matrix) {
    return hypot(hypot(matrix->xx, matrix->yx), hypot(matrix->xy, matrix->yy)) / G_SQRT2;
}

be_status be_pdf_pass_path(const be_pdf_page *page, bool is_filled, be_document_sink *sink) {
    cairo_t *context = page->context;
    /* A glyph or a pattern's cell is drawn with another context, while this one has no path. */
    if (!cairo_has_current_point(context))
        return BE_OK;
    if (cairo_pattern_get_type(cairo_get_source(context)) != CAIRO_PATTERN_TYPE_SOLID)
        return sink->path(&(be_document_path){.paint = BE_PAINT_PATTERN}, sink->user);
    be_document_path style = {.paint = is_filled                           ? BE_PAINT_FILL
                                       : cairo_get_dash_count(context) > 0 ? BE_PAINT_DASHES
                                                                           : BE_PAINT_STROKE};
    if (!be_pdf_solid_color(context, style.color))
        return BE_OK;
    cairo_matrix_t to_page;
    cairo_get_matrix(context, &to_page);
    cairo_matrix_multiply(&to_page, &to_page, &page->from_device);
    style.width = is_filled ? 0 : cairo_get_line_width(context) * stretch(&to_page);
    double tolerance = ROUNDING * stretch(&page->from_device);
    cairo_path_t *whole = cairo_copy_path(context);
    be_status status = BE_OK;
    for (int at = 0; status == BE_OK && at < whole->num_data;) {
        be_document_path path = style;
        course x = {0}, y = {0};
        at = measure(whole, at, &to_page, tolerance, &path, &x, &y);
        bool is_empty = path.segments == 0 || (is_filled && path.segments < 2 && !path.is_curved);
        if (!is_empty && !is_background(page, &path) &&
            !is_lettering(page, &path, middle(&x), middle(&y)))
            status = sink->path(&path, sink->user);
    }
    cairo_path_destroy(whole);
    return status;
}
