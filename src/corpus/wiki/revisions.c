#include "corpus/wiki/revisions.h"

#include "base/hash.h"
#include "base/lexicon.h"

typedef struct sighting {
    uint64_t hash; /* Of its wiki and its title. */
    be_revision revision;
    size_t record;
    uint32_t document;
    bool is_redirect;
} sighting;

void be_wiki_free(be_wiki *wiki) {
    be_buffer_free(&wiki->records);
    be_buffer_free(&wiki->pages);
}

be_status be_wiki_add_page(be_wiki *wiki, const be_page *page, uint32_t document) {
    const char *parts[] = {page->site->database, page->site->language, page->title.data};
    sighting one = {0, page->revision, wiki->records.size, document, page->is_redirect};
    for (size_t i = 0; i < BE_COUNT(parts); i++)
        one.hash = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), one.hash);
    return be_buffer_append(&wiki->pages, &one, sizeof one);
}

/* A page's latest revision comes last. Of equals, that is the last to be read. */
static int by_page_and_age(const void *first, const void *second) {
    const sighting *a = first, *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    int order = be_revision_compare(a->revision, b->revision);
    if (order == 0)
        order = (a->record > b->record) - (a->record < b->record);
    return order != 0 ? order : (a->document > b->document) - (a->document < b->document);
}

void be_wiki_keep_latest(be_wiki *wiki, bool *are_superseded) {
    sighting *all = wiki->pages.data;
    size_t count = wiki->pages.size / sizeof *all;
    if (count > 0)
        qsort(all, count, sizeof *all, by_page_and_age);
    for (size_t i = 0; i + 1 < count; i++) {
        if (all[i].hash != all[i + 1].hash)
            continue;
        wiki->superseded++;
        --*(all[i].is_redirect ? &wiki->counts.redirects : &wiki->counts.articles);
        if (all[i].record < wiki->records.size)
            memset((char *)wiki->records.data + all[i].record, 0, sizeof(uint64_t));
        if (are_superseded && all[i].document != BE_NOT_FOUND)
            are_superseded[all[i].document] = true;
    }
    be_buffer_free(&wiki->pages);
}
