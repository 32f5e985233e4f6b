/* Marks eyes on a copy of an image. */
#include "eyes/faces.h"

#include <string.h>

static void draw_ring(const be_image *image, be_point centre, double radius,
                      const unsigned char colour[3]) {
    double pen = fmax(radius / 10, 0.7), reach = radius + pen + 1;
    size_t right = (size_t)fmax(0, fmin(centre.x + reach, (double)image->width));
    size_t bottom = (size_t)fmax(0, fmin(centre.y + reach, (double)image->height));
    for (size_t y = (size_t)fmin(fmax(centre.y - reach, 0), (double)bottom); y < bottom; y++) {
        for (size_t x = (size_t)fmin(fmax(centre.x - reach, 0), (double)right); x < right; x++) {
            double distance = be_distance(centre, (be_point){(double)x, (double)y});
            if (distance <= 1.5 * pen || fabs(distance - radius) <= pen)
                memcpy(be_image_row(image, y) + 3 * x, colour, 3);
        }
    }
}

be_status be_eyes_draw(const be_image *image, const be_eye_pair *pairs, size_t count,
                       be_image **drawn) {
    static const unsigned char BEST[] = {0, 255, 0}, OTHERS[] = {255, 200, 0};
    BE_REQUIRE(drawn);
    *drawn = NULL;
    BE_REQUIRE(image);
    if (count > 0)
        BE_REQUIRE(pairs);
    BE_TRY(be_image_to_rgb(image, drawn));
    for (size_t i = count; i-- > 0;) {
        double radius = 0.18 * be_distance(pairs[i].left, pairs[i].right);
        draw_ring(*drawn, pairs[i].left, radius, i == 0 ? BEST : OTHERS);
        draw_ring(*drawn, pairs[i].right, radius, i == 0 ? BEST : OTHERS);
    }
    return BE_OK;
}
