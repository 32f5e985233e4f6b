/* A PDF's text, and why a file cannot be opened. poppler is under the GPL, and only this module
 * links it. */
#include "plugins/pdf/drawing.h"

#include <stdio.h>
#include <string.h>

static be_status refuse(be_document_sink *sink, const char *what, const char *why) {
    snprintf(sink->failure, sizeof sink->failure, "%s: %s", what, why);
    return BE_ERROR_INPUT;
}

static be_status read_page(PopplerPage *page, be_pdf_reader *drawing, be_document_sink *sink) {
    char *text = poppler_page_get_text(page);
    be_status status = text ? sink->text(text, sink->user) : BE_OK;
    g_free(text);
    return status == BE_OK ? be_pdf_read_drawing(drawing, page) : status;
}

static be_status read_pages(PopplerDocument *document, be_pdf_reader *drawing,
                            be_document_sink *sink) {
    int pages = poppler_document_get_n_pages(document);
    be_status status = pages > 0 ? BE_OK : refuse(sink, "is a damaged PDF", "it has no pages");
    for (int number = 0; status == BE_OK && number < pages; number++) {
        PopplerPage *page = poppler_document_get_page(document, number);
        status = page ? read_page(page, drawing, sink)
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
        be_pdf_reader *drawing = be_pdf_reader_create(bytes, size, sink);
        status = read_pages(document, drawing, sink);
        g_object_unref(document);
        be_pdf_reader_destroy(drawing);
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
