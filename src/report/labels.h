/* Finds places for the labels of a plot's points, so that none covers another or a point. All
 * lengths are in pixels, from the lower left corner of the plot's area. */
#ifndef BE_REPORT_LABELS_H
#define BE_REPORT_LABELS_H

#include "base/memory.h"

typedef struct be_spot {
    double x, y;
} be_spot;

typedef struct be_box {
    double left, bottom, right, top;
} be_box;

/* The area as a grid of cells, each with the cost of covering it. */
typedef struct be_label_map {
    size_t columns, rows;
    double font_size;
    uint32_t *costs, *sums;
} be_label_map;

typedef struct be_placed_label {
    be_spot middle;
    be_spot anchor;    /* The end that is nearer to its point. */
    bool needs_leader; /* It is so far from its point that a line should join them. */
} be_placed_label;

/* Call be_label_map_free even if this fails. */
be_status be_label_map_create(be_label_map *map, double width, double height, double font_size);
void be_label_map_free(be_label_map *map);

/* No label will cover a point, and a label crosses a line only to stay near its own point. */
void be_label_map_add_point(be_label_map *map, be_spot point);
void be_label_map_add_line(be_label_map *map, be_spot from, be_spot to);

/* Gives false if there is no room left. A point in a crowd always gets a leader. */
bool be_place_label(be_label_map *map, be_spot point, const char *text, bool is_crowded,
                    be_placed_label *placed);

/* An estimate that is not too small for any common sans-serif font. */
double be_text_width(const char *text, double font_size);

#endif
