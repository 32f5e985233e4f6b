#ifndef BE_PLUGINS_PDF_DRAWING_H
#define BE_PLUGINS_PDF_DRAWING_H

#include "device/document.h"

/* Passes on the images and paths of every page. A PopplerDocument must be open meanwhile, since it
 * keeps poppler's global tables. */
be_status be_pdf_read_drawing(const void *bytes, size_t size, be_document_sink *sink);

#endif
