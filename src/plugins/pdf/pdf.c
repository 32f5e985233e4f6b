/* The text and the embedded images of a PDF. poppler is under the GPL, and only this module links
 * it.
 */
#include "device/document.h"

#include <poppler.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static be_status refuse(be_document_sink *sink, const char *what, const char *why) {
    snprintf(sink->failure, sizeof sink->failure, "%s: %s", what, why);
    return BE_ERROR_INPUT;
}

/* cairo's pixels are words of ARGB, with the colours multiplied by alpha. */
static be_status pass_image(cairo_surface_t *surface, be_document_sink *sink) {
    cairo_format_t format = cairo_image_surface_get_format(surface);
    size_t width = (size_t)cairo_image_surface_get_width(surface),
           height = (size_t)cairo_image_surface_get_height(surface);
    if ((format != CAIRO_FORMAT_ARGB32 && format != CAIRO_FORMAT_RGB24) || width * height == 0)
        return refuse(sink, "is a PDF with an image that cannot be read",
                      "it is too large, or damaged");
    unsigned char *pixels = malloc(4 * width * height), *to = pixels;
    if (!pixels)
        return refuse(sink, "cannot be read", "out of memory");
    cairo_surface_flush(surface);
    for (size_t y = 0; y < height; y++) {
        const unsigned char *from = cairo_image_surface_get_data(surface) +
                                    y * (size_t)cairo_image_surface_get_stride(surface);
        for (size_t x = 0; x < width; x++, from += 4, to += 4) {
            unsigned alpha = to[3] = format == CAIRO_FORMAT_RGB24 ? 255 : from[3];
            for (size_t c = 0; c < 3; c++)
                to[c] = (unsigned char)(alpha % 255 == 0
                                            ? from[2 - c]
                                            : MIN(255, (from[2 - c] * 255U + alpha / 2) / alpha));
        }
    }
    be_status status = sink->image(
        &(be_image){sizeof(be_image), width, height, 4, BE_DEPTH_8, pixels}, sink->user);
    free(pixels);
    return status;
}

static be_status read_page(PopplerPage *page, be_document_sink *sink) {
    char *text = poppler_page_get_text(page);
    be_status status = text ? sink->text(text, sink->user) : BE_OK;
    g_free(text);
    GList *images = poppler_page_get_image_mapping(page);
    for (const GList *at = images; status == BE_OK && at; at = at->next) {
        cairo_surface_t *surface =
            poppler_page_get_image(page, ((PopplerImageMapping *)at->data)->image_id);
        status = surface ? pass_image(surface, sink)
                         : refuse(sink, "is a damaged PDF", "an image cannot be decoded");
        if (surface)
            cairo_surface_destroy(surface);
    }
    poppler_page_free_image_mapping(images);
    return status;
}

static be_status read_pages(PopplerDocument *document, be_document_sink *sink) {
    int pages = poppler_document_get_n_pages(document);
    be_status status = pages > 0 ? BE_OK : refuse(sink, "is a damaged PDF", "it has no pages");
    for (int number = 0; status == BE_OK && number < pages; number++) {
        PopplerPage *page = poppler_document_get_page(document, number);
        status = page ? read_page(page, sink)
                      : refuse(sink, "is a damaged PDF", "a page cannot be read");
        if (page)
            g_object_unref(page);
    }
    return status;
}

static be_status read_document(const void *bytes, size_t size, be_document_sink *sink) {
    size_t tail = MIN(size, 4096);
    if (!memmem((const char *)bytes + size - tail, tail, "%%EOF",
                5)) /* poppler would read what is left. */
        return refuse(sink, "is a damaged PDF", "it is truncated, and lacks its end");
    GError *error = NULL;
    GBytes *file = g_bytes_new_static(bytes, size);
    PopplerDocument *document = poppler_document_new_from_bytes(file, NULL, &error);
    be_status status;
    if (document) {
        status = read_pages(document, sink);
        g_object_unref(document);
    } else if (g_error_matches(error, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)) {
        status = refuse(sink, "is an encrypted PDF", "it needs a password");
    } else {
        status =
            refuse(sink, "is a damaged PDF", error ? error->message : "poppler cannot open it");
    }
    g_clear_error(&error);
    g_bytes_unref(file);
    return status;
}

__attribute__((visibility("default")))
const be_document_reader be_document_plugin = {BE_DOCUMENT_ABI, read_document};
