/* The table that the pdf module exports as `be_document_plugin`. */
#ifndef BE_DEVICE_DOCUMENT_H
#define BE_DEVICE_DOCUMENT_H

#include <besteffort/image.h>

#include <stdint.h>

enum { BE_DOCUMENT_ABI = 3 };

typedef enum be_paint {
    BE_PAINT_STROKE,
    BE_PAINT_DASHES,
    BE_PAINT_FILL,
    BE_PAINT_PATTERN
} be_paint;

/* A subpath as it is painted. One that is both filled and stroked comes twice. Of a pattern or a
 * shading, only `paint` is set. */
typedef struct be_document_path {
    be_paint paint;
    size_t segments;
    size_t reversals; /* How often it turns back, along the axis where it does so least. */
    bool is_closed, is_curved, is_rectangle;
    bool is_upright;     /* Every segment is horizontal or vertical. */
    double across, down; /* Its size, in points. */
    uint8_t color[3];
    double width; /* Of a stroke on the page, in points. */
} be_document_path;

typedef struct be_document_sink {
    be_status (*pixels)(const be_image *rows,
                        void *user); /* An image may come in several strips. */
    be_status (*text)(const char *page, void *user);
    be_status (*path)(const be_document_path *path, void *user);
    void *user;
    size_t images, images_left_out; /* Those left out are too large, damaged or hidden. */
    size_t pages_cut_short;         /* A fault in the file ended their drawing. */
    char failure[512];              /* The module's message. It stays empty if a callback failed. */
} be_document_sink;

typedef struct be_document_reader {
    unsigned abi;
    be_status (*read)(const void *bytes, size_t size, be_document_sink *sink);
} be_document_reader;

#endif
