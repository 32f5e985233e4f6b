#include "report/labels.h"

#include <math.h>
#include <string.h>

enum { CELL = 3, POINT_RADIUS = 6, NEAR = 16, SHORTEST_LEADER = 24 };
/* Costs are weighed against a pixel of distance. No sum of the others reaches TAKEN. */
enum { LINE_COST = 2, LEADER_COST = 20, CROSSING_COST = 60, MOST_COST = 600, TAKEN = 1 << 16 };

double be_text_width(const char *text, double font_size) {
    double ems = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c >= 0x80)
            ems += *c >= 0xe0 ? 1 : *c >= 0xc0 ? 0.7 : 0;
        else if (strchr(" ,.:-filjrtI()", *c))
            ems += 0.38;
        else
            ems += strchr("mwMW@%", *c) ? 1 : *c >= 'A' && *c <= 'Z' ? 0.75 : 0.64;
    }
    return ems * font_size;
}

be_status be_label_map_create(be_label_map *map, double width, double height, double font_size) {
    *map = (be_label_map){(size_t)(width / CELL), (size_t)(height / CELL), font_size, NULL, NULL};
    BE_TRY(BE_NEW(map->costs, map->columns * map->rows));
    return BE_NEW(map->sums, (map->columns + 1) * (map->rows + 1));
}

void be_label_map_free(be_label_map *map) {
    free(map->costs);
    free(map->sums);
}

static size_t cell_of(double pixel, size_t cells) {
    return (size_t)fmin(fmax(pixel / CELL, 0), (double)cells - 1);
}

static uint32_t *cost_at(const be_label_map *map, be_spot spot) {
    return &map->costs[cell_of(spot.y, map->rows) * map->columns + cell_of(spot.x, map->columns)];
}

static void take(be_label_map *map, be_box box) {
    for (size_t y = cell_of(box.bottom, map->rows); y <= cell_of(box.top, map->rows); y++)
        for (size_t x = cell_of(box.left, map->columns); x <= cell_of(box.right, map->columns); x++)
            map->costs[y * map->columns + x] = TAKEN;
}

void be_label_map_add_point(be_label_map *map, be_spot point) {
    take(map, (be_box){point.x - POINT_RADIUS, point.y - POINT_RADIUS, point.x + POINT_RADIUS,
                       point.y + POINT_RADIUS});
}

static double distance(be_spot a, be_spot b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static be_spot along(be_spot from, be_spot to, size_t pixels) {
    double share = (double)pixels / fmax(distance(from, to), 1);
    return (be_spot){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void add_line(be_label_map *map, be_spot from, be_spot to, uint32_t cost) {
    size_t length = (size_t)fmin(distance(from, to), (double)(CELL * (map->columns + map->rows)));
    for (size_t pixels = 0; pixels <= length; pixels++) {
        uint32_t *cell = cost_at(map, along(from, to, pixels));
        *cell = *cell > cost ? *cell : cost;
    }
}

void be_label_map_add_line(be_label_map *map, be_spot from, be_spot to) {
    add_line(map, from, to, LINE_COST);
}

/* A summed-area table gives the cost of any box in four looks. */
static void sum_costs(const be_label_map *map) {
    size_t stride = map->columns + 1;
    for (size_t y = 0; y < map->rows; y++) {
        uint32_t row_sum = 0;
        for (size_t x = 0; x < map->columns; x++) {
            row_sum += map->costs[y * map->columns + x];
            map->sums[(y + 1) * stride + x + 1] = map->sums[y * stride + x + 1] + row_sum;
        }
    }
}

static double leader_cost(const be_label_map *map, be_spot from, be_spot to) {
    double cost = 0;
    for (size_t pixels = (size_t)2 * POINT_RADIUS; pixels < (size_t)distance(from, to);
         pixels += CELL) {
        uint32_t cell = *cost_at(map, along(from, to, pixels));
        cost += cell == TAKEN ? CROSSING_COST : cell;
    }
    return cost;
}

/* A leader that met the middle of a label could hide in an error bar. */
static be_spot nearer_end(be_box box, be_spot point) {
    return (be_spot){2 * point.x < box.left + box.right ? box.left : box.right,
                     (box.bottom + box.top) / 2};
}

bool be_place_label(be_label_map *map, be_spot point, const char *text, bool is_crowded,
                    be_placed_label *placed) {
    size_t wide = (size_t)ceil(be_text_width(text, map->font_size) / CELL) + 1;
    size_t high = (size_t)ceil(1.2 * map->font_size / CELL), stride = map->columns + 1;
    double least = MOST_COST;
    be_box best = {0};
    sum_costs(map);
    for (size_t y = 0; y + high <= map->rows; y++) {
        for (size_t x = 0; x + wide <= map->columns; x++) {
            const uint32_t *below = map->sums + y * stride + x, *above = below + high * stride;
            uint32_t covered = above[wide] - above[0] - below[wide] + below[0];
            be_box box = {(double)(x * CELL), (double)(y * CELL), (double)((x + wide) * CELL),
                          (double)((y + high) * CELL)};
            be_spot anchor = nearer_end(box, point);
            double away = distance(point, anchor), cost = covered + away;
            bool is_beside = point.x <= box.left || point.x >= box.right;
            if (covered >= TAKEN || !is_beside || (is_crowded && away < SHORTEST_LEADER) ||
                cost >= least)
                continue;
            cost += leader_cost(map, point, anchor);
            if (cost < least) {
                least = cost;
                best = box;
            }
        }
    }
    if (least == MOST_COST)
        return false;
    be_spot anchor = nearer_end(best, point);
    *placed = (be_placed_label){{(best.left + best.right) / 2, (best.bottom + best.top) / 2},
                                anchor,
                                distance(point, anchor) > NEAR};
    take(map, (be_box){best.left, best.bottom, best.right - 1, best.top - 1});
    add_line(map, point, anchor, LEADER_COST);
    return true;
}
