#include "eyes/clutter.h"

#include "eyes/crops.h"

enum { SIDE = 384 };

typedef struct leaf {
    be_point centre;
    double length, width, cosine, sine;
    bool is_square;
    double grey, slope, grain;
} leaf;

static leaf draw_leaf(be_random *random, double smallest, double contrast, bool is_built) {
    leaf one;
    one.centre.x = SIDE * be_random_unit(random);
    one.centre.y = SIDE * be_random_unit(random);
    one.length = fmin(smallest * pow(1 - be_random_unit(random), -0.7), SIDE / 2.0);
    one.width = one.length * exp(-2.5 * be_random_unit(random));
    /* What people build has edges that are mostly level or upright. */
    double angle = is_built && be_random_below(random, 4) > 0
                       ? M_PI_2 * (double)be_random_below(random, 2)
                       : be_random_within(random, M_PI);
    one.cosine = cos(angle);
    one.sine = sin(angle);
    one.is_square = be_random_below(random, 3) < 1U + is_built;
    one.grey = 0.55 + be_random_within(random, contrast);
    one.slope = be_random_within(random, contrast / 2);
    one.grain = 0.02 * pow(be_random_unit(random), 3);
    return one;
}

static void paint(const leaf *one, be_random *random, float *values) {
    double reach_x = fabs(one->length * one->cosine) + fabs(one->width * one->sine) + 1;
    double reach_y = fabs(one->length * one->sine) + fabs(one->width * one->cosine) + 1;
    int left = (int)fmax(one->centre.x - reach_x, 0),
        right = (int)fmin(one->centre.x + reach_x, SIDE);
    int top = (int)fmax(one->centre.y - reach_y, 0),
        bottom = (int)fmin(one->centre.y + reach_y, SIDE);
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            double dx = x - one->centre.x, dy = y - one->centre.y;
            double u = (dx * one->cosine + dy * one->sine) / one->length;
            double v = (dy * one->cosine - dx * one->sine) / one->width;
            if (one->is_square ? fabs(u) < 1 && fabs(v) < 1 : u * u + v * v < 1)
                values[y * SIDE + x] =
                    (float)(one->grey + one->slope * v + be_random_within(random, one->grain));
        }
    }
}

/* Blurs along rows or along columns, forwards and then backwards, as a lens would. */
static void blur_line(float *values, size_t step, float share) {
    size_t count = (size_t)SIDE * SIDE;
    for (size_t i = step; i < count; i++)
        values[i] += share * (values[i - step] - values[i]);
    for (size_t i = count - step; i-- > 0;)
        values[i] += share * (values[i + step] - values[i]);
}

be_status be_clutter_create(be_pyramid *pyramid, be_random *random) {
    be_grey *first = &pyramid->octaves[0];
    *first = (be_grey){SIDE, SIDE, NULL};
    BE_TRY(BE_NEW(first->values, (size_t)SIDE * SIDE));
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        first->values[i] = 0.55F;
    double smallest = 3 + 7 * be_random_unit(random), contrast = 0.1 + 0.3 * be_random_unit(random);
    bool is_built = be_random_below(random, 2);
    for (size_t i = (size_t)(SIDE * SIDE / (5 * smallest * smallest)); i > 0; i--) {
        leaf one = draw_leaf(random, smallest, contrast, is_built);
        paint(&one, random, first->values);
    }
    float share = (float)(0.1 + 0.55 * be_random_unit(random));
    blur_line(first->values, 1, share);
    blur_line(first->values, SIDE, share);
    return be_pyramid_complete(pyramid);
}
