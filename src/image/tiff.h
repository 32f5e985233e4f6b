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

typedef struct be_tiff_layout {
    uint32_t width, height;
    uint16_t samples, bits, format, planes, photometric, orientation;
    bool is_plain; /* Grey or RGB samples of a usual size, which are read as they are stored. */
    bool has_alpha;
} be_tiff_layout;

static inline be_tiff_layout be_tiff_layout_of(TIFF *tiff) {
    be_tiff_layout own = {.photometric = PHOTOMETRIC_MINISBLACK,
                          .orientation = ORIENTATION_TOPLEFT};
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &own.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &own.height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &own.photometric);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &own.orientation);
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &own.samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &own.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &own.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &own.planes);
    bool is_colour = own.photometric == PHOTOMETRIC_RGB && own.samples >= 3;
    bool has_usual_size =
        own.bits == 32 ||
        (own.format == SAMPLEFORMAT_IEEEFP ? own.bits == 64 : own.bits == 8 || own.bits == 16);
    own.is_plain = has_usual_size && own.format <= SAMPLEFORMAT_VOID &&
                   (own.photometric == PHOTOMETRIC_MINISBLACK || is_colour);
    own.has_alpha =
        own.samples > (is_colour ? 3 : 1) && extras > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    return own;
}

static inline float be_tiff_sample(const be_tiff_layout *layout, const unsigned char *sample) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = {0};
    memcpy(&value, sample, layout->bits / 8U);
    unsigned unused_bits = 64U - layout->bits;
    if (layout->format == SAMPLEFORMAT_INT)
        return (float)((int64_t)(value.bits << unused_bits) >> unused_bits);
    if (layout->format != SAMPLEFORMAT_IEEEFP)
        return (float)value.bits;
    return layout->bits == 32            ? value.narrow
           : fabs(value.wide) <= FLT_MAX ? (float)value.wide
                                         : NAN;
}

#endif
