/* Prints an image's width, height, channels and depth in bytes on a line, and then its pixels.
 * With --bands, prints it so as `texture` sees it, once by default and then for each band. */
#include "image/raster.h"

#include <stdio.h>
#include <string.h>

static be_status dump_image(const char *path) {
    be_image *image;
    BE_TRY(be_image_read(path, &image));
    printf("%zu %zu %zu %zu\n", image->width, image->height, image->channels,
           be_depth_size(image->depth));
    fwrite(image->pixels, be_pixel_size(image), image->width * image->height, stdout);
    be_image_destroy(image);
    return BE_OK;
}

static be_status dump_rows(be_raster *raster) {
    static float values[BE_MAX_IMAGE_SIDE];
    printf("%zu %zu 1 4\n", raster->width, raster->height);
    for (size_t row = 0; row < raster->height; row++) {
        BE_TRY(be_raster_read(raster, row, values));
        fwrite(values, sizeof *values, raster->width, stdout);
    }
    return BE_OK;
}

static be_status dump_bands(const char *path) {
    be_status status = BE_OK;
    for (size_t band = 0, bands = 0; status == BE_OK && band <= bands; band++) {
        be_raster raster;
        status = be_raster_open(&raster, NULL, path, band, NAN);
        if (status == BE_OK)
            status = dump_rows(&raster);
        bands = raster.bands;
        be_raster_close(&raster);
    }
    return status;
}

int main(int argc, char **argv) {
    be_status status = BE_OK;
    bool by_bands = argc > 1 && strcmp(argv[1], "--bands") == 0;
    for (int i = 1 + by_bands; status == BE_OK && i < argc; i++)
        status = by_bands ? dump_bands(argv[i]) : dump_image(argv[i]);
    if (status != BE_OK)
        fprintf(stderr, "%s\n", be_last_error());
    return status == BE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
