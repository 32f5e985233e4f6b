/* A page of some queries' lists, before and after. */
#include "base/number.h"
#include "base/path.h"
#include "base/sort.h"
#include "image/image.h"
#include "report/html.h"
#include "rerank/steps.h"

#include <math.h>

enum { THUMBNAIL = 72, USUAL_QUERIES = 8 };

typedef struct writer {
    const be_owned_reranking *result;
    be_collection collection;
    const char *images;
    be_output *page;
    size_t length, unreadable;
    char first_failure[BE_MESSAGE_SIZE];
} writer;

/* Each pixel is the mean of those that it covers. */
static void shrink(const be_image *from, const be_image *to) {
    for (size_t y = 0; y < to->height; y++) {
        size_t top = y * from->height / to->height,
               bottom = be_max((y + 1) * from->height / to->height, top + 1);
        for (size_t i = 0; i < 3 * to->width; i++) {
            size_t left = i / 3 * from->width / to->width,
                   right = be_max((i / 3 + 1) * from->width / to->width, left + 1), sum = 0;
            for (size_t row = top; row < bottom; row++)
                for (size_t x = left; x < right; x++)
                    sum += be_image_row(from, row)[3 * x + i % 3];
            be_image_row(to, y)[i] =
                (unsigned char)(sum / be_max((bottom - top) * (right - left), 1));
        }
    }
}

static void write_base64(be_output *page, const be_buffer *bytes) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 |
                    (at + i < bytes->size ? ((const unsigned char *)bytes->data)[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            be_output_write(page, at + i <= bytes->size ? &DIGITS[group >> (18 - 6 * i) & 63] : "=",
                            1);
    }
}

static be_status write_thumbnail(const writer *self, const char *name) {
    char path[PATH_MAX];
    unsigned char pixels[3 * THUMBNAIL * THUMBNAIL];
    be_image *image, *colour;
    BE_TRY(be_path_join(name[0] == '/' ? "" : self->images, name, path));
    BE_TRY(be_image_read(name[0] == '/' ? name : path, &image));
    be_status status = be_image_to_rgb(image, &colour);
    be_image_destroy(image);
    BE_TRY(status);
    size_t longer = be_max(colour->width, colour->height);
    be_image small = {sizeof small,
                      be_divide_up(colour->width * THUMBNAIL, longer),
                      be_divide_up(colour->height * THUMBNAIL, longer),
                      3,
                      BE_DEPTH_8,
                      pixels};
    shrink(colour, &small);
    be_image_destroy(colour);
    be_buffer png = {0};
    if ((status = be_encode_png(&small, &png)) == BE_OK) {
        be_output_print(self->page, "<img alt=\"\" src=\"data:image/png;base64,");
        write_base64(self->page, &png);
        be_output_print(self->page, "\">");
    }
    be_buffer_free(&png);
    return status;
}

static size_t count_hits(const writer *self, size_t query, const uint32_t *list) {
    size_t hits = 0;
    for (size_t position = 0; self->collection.classes && position < self->length; position++)
        hits += self->collection.classes[list[position]] == self->collection.classes[query];
    return hits;
}

static void write_list(writer *self, const char *when, size_t query, const uint32_t *list) {
    const uint32_t *classes = self->collection.classes;
    if (classes)
        be_html_element(self->page, "h3", "%s: %zu of %zu in its class", when,
                        count_hits(self, query, list), self->length);
    else
        be_html_element(self->page, "h3", "%s", when);
    for (const uint32_t *item = list; item < list + self->length; item++) {
        be_output_print(self->page, "<div class=\"item %s\">",
                        !classes                           ? ""
                        : classes[*item] == classes[query] ? "right"
                                                           : "wrong");
        if (self->images && self->collection.names &&
            write_thumbnail(self, self->collection.names[*item]) != BE_OK &&
            self->unreadable++ == 0)
            be_format(self->first_failure, sizeof self->first_failure, "%s", be_last_error());
        if (self->collection.names)
            be_html_text(self->page, be_path_base(self->collection.names[*item]));
        else
            be_output_print(self->page, "%u", *item);
        be_output_print(self->page, "</div>");
    }
}

/* With classes, the largest gains and then the largest losses; or else the most new items. */
static be_status choose_queries(const writer *self, size_t *queries, size_t count) {
    size_t items = self->result->shown.ranking->items;
    uint64_t *keys;
    BE_TRY(BE_NEW(keys, 2 * items));
    for (size_t query = 0; query < items; query++) {
        const uint32_t *before = self->result->first_heads + query * BE_PAGE_LENGTH,
                       *after = be_list_of(self->result->shown.ranking, query);
        size_t rank =
            BE_PAGE_LENGTH + count_hits(self, query, before) - count_hits(self, query, after);
        for (size_t i = 0; !self->collection.classes && i < self->length * self->length; i++)
            rank += before[i / self->length] == after[i % self->length];
        keys[query] = rank << 32 | query;
    }
    be_sort_keys(keys, keys + items, items);
    for (size_t i = 0; i < count; i++)
        queries[i] =
            (uint32_t)keys[self->collection.classes && 4 * i >= 3 * count ? items - count + i : i];
    free(keys);
    return BE_OK;
}

static void write_page(writer *self, const size_t *queries, size_t count, bool are_chosen) {
    const be_reranking *shown = &self->result->shown;
    be_html_begin(self->page, "Re-ranking, before and after");
    be_html_element(self->page, "h1", "Re-ranking, before and after");
    if (isfinite(shown->before.map))
        be_html_element(self->page, "p",
                        "Over all queries, MAP goes from %.4f to %.4f, and P@20 from %.4f to %.4f. "
                        "A dashed frame marks another class.",
                        shown->before.map, shown->after.map, shown->before.p20, shown->after.p20);
    if (are_chosen)
        be_html_element(self->page, "p", "These are the queries that %s.",
                        self->collection.classes ? "gain most, and last those that lose most"
                                                 : "change most");
    for (const size_t *query = queries; query < queries + count; query++) {
        be_html_element(self->page, "h2", "Query %zu %s", *query,
                        self->collection.names ? self->collection.names[*query] : "");
        write_list(self, "Before", *query, self->result->first_heads + *query * BE_PAGE_LENGTH);
        write_list(self, "After", *query, be_list_of(shown->ranking, *query));
    }
    be_html_end(self->page);
    if (self->unreadable > 0)
        be_note("%zu thumbnail%s left out, the first because of this: %s", self->unreadable,
                self->unreadable == 1 ? " is" : "s are", self->first_failure);
}

be_status be_reranking_write_page(const be_reranking *result, const be_collection *collection,
                                  const char *images, const size_t *queries, size_t count,
                                  const char *path) {
    BE_REQUIRE(result, path);
    if (count > 0)
        BE_REQUIRE(queries);
    size_t items = result->ranking->items, chosen[USUAL_QUERIES];
    writer self = {.result = (const be_owned_reranking *)result,
                   .images = images,
                   .length = be_min(result->ranking->length, BE_PAGE_LENGTH)};
    if (collection && (collection->names || collection->classes) && collection->items != items)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the collection has %zu items, not %zu",
                       collection->items, items);
    self.collection = collection ? *collection : (be_collection){0};
    for (size_t i = 0; i < count; i++)
        if (queries[i] >= items)
            return BE_FAIL(BE_ERROR_ARGUMENT, "there is no query %zu", queries[i]);
    if (count == 0)
        BE_TRY(choose_queries(&self, chosen, be_min(USUAL_QUERIES, items)));
    BE_TRY(be_output_open(path, &self.page));
    write_page(&self, count ? queries : chosen, count ? count : be_min(USUAL_QUERIES, items),
               count == 0);
    return be_output_finish(self.page, BE_OK);
}
