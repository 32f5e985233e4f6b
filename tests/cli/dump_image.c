/* Prints an image's width, height, channels and depth in bytes on a line, and then its pixels. */
#include "image/image.h"

#include <stdio.h>

int main(int argc, char **argv) {
    be_image *image;
    if (argc != 2 || be_image_read(argv[1], &image) != BE_OK) {
        fprintf(stderr, "%s\n", be_last_error());
        return EXIT_FAILURE;
    }
    printf("%zu %zu %zu %zu\n", image->width, image->height, image->channels,
           be_depth_size(image->depth));
    fwrite(image->pixels, be_pixel_size(image), image->width * image->height, stdout);
    be_image_destroy(image);
    return EXIT_SUCCESS;
}
