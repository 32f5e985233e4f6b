/* What the readers and the writer of TIFF share. */
#ifndef BE_IMAGE_TIFF_H
#define BE_IMAGE_TIFF_H

#include "base/number.h"
#include "image/raster.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <tiffio.h>

enum {
    BE_TIFF_MESSAGE = 256,
    BE_TIFF_LARGEST_PIECE = INT32_MAX,
    BE_GDAL_METADATA = 42112,
    BE_GDAL_NO_DATA = 42113
};

static const struct {
    uint32_t tag;
    TIFFDataType type;
} BE_GEOTIFF[BE_GEO_TAGS] = {{33550, TIFF_DOUBLE}, {33922, TIFF_DOUBLE}, {34264, TIFF_DOUBLE},
                             {34735, TIFF_SHORT},  {34736, TIFF_DOUBLE}, {34737, TIFF_ASCII}};

__attribute__((format(printf, 4, 0))) static inline int be_tiff_on_message(TIFF *tiff, void *user,
                                                                           const char *module,
                                                                           const char *format,
                                                                           va_list arguments) {
    (void)tiff;
    (void)module;
    if (user && !*(char *)user)
        be_vformat(user, BE_TIFF_MESSAGE, format, arguments);
    return 1;
}

/* Keeps the first error in `message`, and drops warnings. NULL if memory runs out. */
static inline TIFFOpenOptions *be_tiff_options(char *message) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (options) {
        TIFFOpenOptionsSetErrorHandlerExtR(options, be_tiff_on_message, message);
        TIFFOpenOptionsSetWarningHandlerExtR(options, be_tiff_on_message, NULL);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options, BE_TIFF_LARGEST_PIECE);
    }
    return options;
}

static inline int be_tiff_close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

#endif
