/* The table that the pdf module exports as `be_document_plugin`. */
#ifndef BE_DEVICE_DOCUMENT_H
#define BE_DEVICE_DOCUMENT_H

#include <besteffort/image.h>

enum { BE_DOCUMENT_ABI = 1 };

typedef struct be_document_sink {
    be_status (*image)(const be_image *image, void *user);
    be_status (*text)(const char *text, void *user);
    void *user;
    char failure[512]; /* The module's message. It stays empty if one of the two failed. */
} be_document_sink;

typedef struct be_document_reader {
    unsigned abi;
    be_status (*read)(const void *bytes, size_t size, be_document_sink *sink);
} be_document_reader;

#endif
