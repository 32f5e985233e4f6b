#ifndef BE_PLUGINS_PDF_DRAWING_H
#define BE_PLUGINS_PDF_DRAWING_H

#include "device/document.h"

#include <poppler.h>

/* The page that is being drawn. */
typedef struct be_pdf_page {
    cairo_t *context;
    cairo_matrix_t from_device; /* To points from the page's top left corner. */
    double width, height;
    PopplerRectangle *letters;
    guint letter_count;
} be_pdf_page;

/* A stencil, or the alpha of an image. */
typedef struct be_pdf_mask {
    size_t width, height, bits;
    uint8_t *rows;
} be_pdf_mask;

/* drawing.c */

typedef struct be_pdf_reader be_pdf_reader;

/* `bytes` are the whole file's. */
be_pdf_reader *be_pdf_reader_create(const char *bytes, size_t size, be_document_sink *sink);
void be_pdf_reader_destroy(be_pdf_reader *self);
/* Passes on a page's images and paths. */
be_status be_pdf_read_drawing(be_pdf_reader *self, PopplerPage *page);

/* paths.c */

/* Passes on each subpath of what the page's context is now filling or stroking. */
be_status be_pdf_pass_path(const be_pdf_page *page, bool is_filled, be_document_sink *sink);
/* Gives the red, green and blue of the context's source, unless it is a pattern or invisible. */
bool be_pdf_solid_color(cairo_t *context, uint8_t *color);

/* pixels.c */

/* Reads an image of alpha alone, from its dictionary in a cairo script. Free `rows` with g_free,
 * even if this fails. */
bool be_pdf_decode_mask(const char *dictionary, be_pdf_mask *mask);
/* `mask` may be NULL, or of another size than the image. */
be_status be_pdf_pass_image(cairo_surface_t *image, const be_pdf_mask *mask,
                            be_document_sink *sink);
be_status be_pdf_pass_stencil(const uint8_t *color, const be_pdf_mask *mask,
                              be_document_sink *sink);

#endif
