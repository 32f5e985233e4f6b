/* The images and paths of a page, as poppler draws them with cairo.
 *
 * poppler's own list of images has no paths, loses a stencil's colour, and interprets the page
 * again for each image. So the page is drawn on a script surface, which paints nothing and writes
 * each operation as it happens. While it writes, the context still has the operation's path, source
 * and line width. Only masks are read from the script itself. An observer surface would need no
 * script, but it shows neither masks nor what is drawn within a transparency group. */
#include "plugins/pdf/drawing.h"

#include <cairo-script.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The side of the surface, which the page's diagonal spans. */
enum { CANVAS = 1024 };
/* To print an image, poppler shrinks it to the first of these. cairo holds none past the second. */
enum { LONGEST_PRINTED_SIDE = 8192, LONGEST_SIDE = 32767, MOST_PIXELS = 1 << 29 };
/* The page is drawn aslant, in radians. The script surface aborts on an upright rectangle that
 * starts far to its left, and poppler resamples an upright stencil for the screen. */
static const double SLANT = 0.3;

struct be_pdf_reader {
    be_document_sink *sink;
    be_status status;
    bool prints;
    cairo_device_t *script;
    be_pdf_page page;
    GString *line;          /* Of the script, so far. */
    char *mask;             /* The last mask's dictionary, until its operation is known. */
    cairo_matrix_t to_mask; /* From the device to that mask's pixels. */
    cairo_surface_t *image; /* The source, until its operation is known. */
    GByteArray *squares;    /* The colours of the unit squares that the page has filled. */
};

/* The script would spend most of the time in compressing images, so it is left blank ones. */
static void take_image(be_pdf_reader *self) {
    static const cairo_user_data_key_t TAKEN;
    cairo_surface_t *source;
    if (cairo_pattern_get_surface(cairo_get_source(self->page.context), &source) ||
        cairo_surface_get_type(source) != CAIRO_SURFACE_TYPE_IMAGE ||
        cairo_surface_get_user_data(source, &TAKEN))
        return;
    int height = cairo_image_surface_get_height(source);
    size_t size = (size_t)height * (size_t)cairo_image_surface_get_stride(source);
    if (size == 0)
        return;
    cairo_surface_destroy(self->image);
    self->image = cairo_image_surface_create(cairo_image_surface_get_format(source),
                                             cairo_image_surface_get_width(source), height);
    if (cairo_surface_status(self->image) ||
        cairo_surface_set_user_data(source, &TAKEN, self, NULL)) {
        snprintf(self->sink->failure, sizeof self->sink->failure, "cannot be read: out of memory");
        self->status = BE_ERROR_MEMORY;
        return;
    }
    memcpy(cairo_image_surface_get_data(self->image), cairo_image_surface_get_data(source), size);
    memset(cairo_image_surface_get_data(source), 0, size);
}

/* An image fills the unit square of user space. The masks of glyphs and of a pattern's cell, which
 * are drawn with other contexts, do not. */
static bool fills_unit_square(const be_pdf_reader *self, const be_pdf_mask *mask) {
    double x = 1, y = 1, width = (double)mask->width, height = (double)mask->height;
    cairo_user_to_device_distance(self->page.context, &x, &y);
    cairo_matrix_transform_distance(&self->to_mask, &x, &y);
    return fabs(x - width) < width / 100 && fabs(y + height) < height / 100;
}

static be_status pass_masked(be_pdf_reader *self) {
    be_pdf_mask mask = {0};
    uint8_t color[3];
    be_status status = BE_OK;
    bool has_mask = self->mask && be_pdf_decode_mask(self->mask, &mask);
    if (self->image)
        status = be_pdf_pass_image(self->image, has_mask ? &mask : NULL, self->sink);
    else if (has_mask && fills_unit_square(self, &mask) &&
             be_pdf_solid_color(self->page.context, color))
        status = be_pdf_pass_stencil(color, &mask, self->sink);
    g_free(mask.rows);
    return status;
}

/* poppler draws a stencil of one pixel by filling the unit square. */
static void note_unit_square(be_pdf_reader *self) {
    cairo_path_t *path = cairo_copy_path(self->page.context);
    const cairo_path_data_t *at = path->data;
    uint8_t color[3];
    if (path->num_data == 11 && hypot(at[1].point.x, at[1].point.y) < 0.1 &&
        at[4].header.type == CAIRO_PATH_LINE_TO &&
        hypot(at[5].point.x - 1, at[5].point.y - 1) < 0.1 &&
        be_pdf_solid_color(self->page.context, color))
        g_byte_array_append(self->squares, color, sizeof color);
    cairo_path_destroy(path);
}

/* Unit squares are taken for stencils only while some of the page's images are missing. */
static void pass_unit_squares(be_pdf_reader *self, size_t expected) {
    be_pdf_mask pixel = {1, 1, 8, (uint8_t[]){UINT8_MAX}};
    for (guint i = 0;
         self->status == BE_OK && i < self->squares->len && self->sink->images < expected; i += 3)
        self->status = be_pdf_pass_stencil(self->squares->data + i, &pixel, self->sink);
    g_byte_array_set_size(self->squares, 0);
}

static void read_matrix(char *text, cairo_matrix_t *matrix) {
    double *entries[] = {&matrix->xx, &matrix->yx, &matrix->xy, &matrix->yy};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        *entries[i] = g_ascii_strtod(text, &text);
}

static bool ends_with(const GString *line, const char *word) {
    size_t size = strlen(word);
    return line->len >= size && memcmp(line->str + line->len - size, word, size) == 0;
}

static void read_line(be_pdf_reader *self) {
    const GString *line = self->line;
    const char *image = strstr(line->str, "<< /width ");
    bool is_filled = ends_with(line, "fill+"), is_masked = ends_with(line, "mask");
    if (image && (strstr(image, " //A1 ") || strstr(image, " //A8 "))) {
        g_free(self->mask);
        self->mask = g_strdup(image);
    } else if (self->mask && ends_with(line, "] set-matrix") && strchr(line->str, '[')) {
        read_matrix(strchr(line->str, '[') + 1, &self->to_mask);
    } else if (is_filled || is_masked || ends_with(line, "stroke+") || ends_with(line, "paint")) {
        if (is_filled)
            note_unit_square(self);
        self->status = is_masked     ? pass_masked(self)
                       : self->image ? be_pdf_pass_image(self->image, NULL, self->sink)
                                     : be_pdf_pass_path(&self->page, is_filled, self->sink);
        g_clear_pointer(&self->image, cairo_surface_destroy);
        g_clear_pointer(&self->mask, g_free);
    }
}

static cairo_status_t read_script(void *user, const unsigned char *text, unsigned size) {
    be_pdf_reader *self = user;
    for (unsigned i = 0; self->page.context && self->status == BE_OK && i < size; i++) {
        if (text[i] == '\n') {
            read_line(self);
            g_string_truncate(self->line, 0);
        } else {
            g_string_append_c(self->line, (char)text[i]);
            if (text[i] == ' ' && ends_with(self->line, " /source "))
                take_image(self);
        }
    }
    return CAIRO_STATUS_SUCCESS;
}

/* The dictionary of an image is never compressed, unless the image is a small inline one. */
static double greatest_entry(const char *bytes, size_t size, const char *key) {
    const char *end = bytes + size;
    double greatest = 0;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        double value = 0;
        for (at += strlen(key); at < end && g_ascii_isspace(*at);)
            at++;
        for (; at < end && g_ascii_isdigit(*at); at++)
            value = 10 * value + (*at - '0');
        greatest = fmax(greatest, value);
    }
    return greatest;
}

/* Printing keeps thin lines thin and leaves annotations out. But it shrinks a large image, however
 * long that takes, which is worth it only for one that cairo could not hold otherwise. */
static bool suits_printing(const char *bytes, size_t size) {
    double width = greatest_entry(bytes, size, "/Width");
    double height = greatest_entry(bytes, size, "/Height"), side = fmax(width, height);
    return side <= LONGEST_PRINTED_SIDE || (side > LONGEST_SIDE && width * height <= MOST_PIXELS);
}

be_pdf_reader *be_pdf_reader_create(const char *bytes, size_t size, be_document_sink *sink) {
    be_pdf_reader *self = g_new0(be_pdf_reader, 1);
    self->sink = sink;
    self->prints = suits_printing(bytes, size);
    self->line = g_string_new("");
    self->squares = g_byte_array_new();
    self->script = cairo_script_create_for_stream(read_script, self);
    return self;
}

void be_pdf_reader_destroy(be_pdf_reader *self) {
    cairo_device_finish(self->script);
    cairo_device_destroy(self->script);
    cairo_surface_destroy(self->image);
    g_string_free(self->line, TRUE);
    g_byte_array_unref(self->squares);
    g_free(self->mask);
    g_free(self);
}

static cairo_t *create_context(cairo_device_t *script, be_pdf_page *page) {
    /* poppler reads a soft mask's pixels back, and a script alone has none. */
    cairo_surface_t *recording = cairo_recording_surface_create(
        CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, CANVAS, CANVAS});
    cairo_surface_t *surface = cairo_script_surface_create_for_target(script, recording);
    cairo_surface_destroy(recording);
    cairo_t *context = cairo_create(surface);
    cairo_surface_destroy(surface);
    double scale = CANVAS / fmax(hypot(page->width, page->height), 1);
    cairo_translate(context, CANVAS / 2.0, CANVAS / 2.0);
    cairo_rotate(context, SLANT);
    cairo_scale(context, scale, scale);
    cairo_translate(context, -page->width / 2, -page->height / 2);
    cairo_get_matrix(context, &page->from_device);
    cairo_matrix_invert(&page->from_device);
    return context;
}

be_status be_pdf_read_drawing(be_pdf_reader *self, PopplerPage *page) {
    be_pdf_page *drawn = &self->page;
    GList *listed = poppler_page_get_image_mapping(page);
    size_t expected = self->sink->images + g_list_length(listed);
    poppler_page_free_image_mapping(listed);
    poppler_page_get_size(page, &drawn->width, &drawn->height);
    poppler_page_get_text_layout(page, &drawn->letters, &drawn->letter_count);
    drawn->context = create_context(self->script, drawn);
    if (self->prints)
        poppler_page_render_for_printing_with_options(page, drawn->context, POPPLER_PRINT_DOCUMENT);
    else
        poppler_page_render(page, drawn->context);
    pass_unit_squares(self, expected);
    self->sink->images_left_out += expected - MIN(expected, self->sink->images);
    self->sink->pages_cut_short += cairo_status(drawn->context) != CAIRO_STATUS_SUCCESS;
    g_clear_pointer(&drawn->context, cairo_destroy);
    g_free(drawn->letters);
    *drawn = (be_pdf_page){0};
    return self->status;
}
