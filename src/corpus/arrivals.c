#include "corpus/arrivals.h"

#include "base/number.h"
#include "corpus/candidates.h"

typedef struct origin {
    size_t input, arrival;
    bool is_file, is_untitled;
    const char *title, *path;
} origin;

be_status be_arrivals_add(be_arrivals *arrivals, const be_raw_document *raw, const char *title,
                          const char *id, const char *path) {
    origin place = {raw->input, arrivals->titles.count, path[0] != '\0', raw->is_untitled, NULL,
                    NULL};
    arrivals->forms[raw->form]++;
    BE_TRY(be_buffer_append(&arrivals->origins, &place, sizeof place));
    BE_TRY(be_strings_add(&arrivals->titles, title, strlen(title)));
    BE_TRY(be_strings_add(&arrivals->ids, id, strlen(id)));
    return be_strings_add(&arrivals->paths, path, strlen(path));
}

be_text be_arrivals_title(const be_arrivals *arrivals, size_t arrival) {
    bool is_untitled = ((const origin *)arrivals->origins.data)[arrival].is_untitled;
    return be_text_of(is_untitled ? "" : be_strings_get(&arrivals->titles, arrival));
}

/* Within an input, files go by title, so that a folder and any archive of it give one corpus. */
static int by_place(const void *first, const void *second) {
    const origin *a = first, *b = second;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    if (a->is_file != b->is_file)
        return a->is_file ? -1 : 1;
    int order = a->is_file ? strcmp(a->title, b->title) : 0;
    if (order == 0)
        order = strcmp(a->path, b->path);
    return order != 0 ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static bool share_a_title(const origin *a, const origin *b) {
    return a->is_file && b->is_file && a->input == b->input && strcmp(a->title, b->title) == 0;
}

/* Files of one name get their paths as titles, less the folders that they all lie in. */
static be_status add_names(const be_arrivals *self, const origin *group, size_t count,
                           be_draft *draft) {
    if (count == 1)
        return be_draft_add_names(draft, group->title, be_strings_get(&self->ids, group->arrival),
                                  group->is_untitled);
    const char *first = group[0].path, *last = group[count - 1].path;
    size_t common = 0;
    for (size_t i = 0; first[i] != '\0' && first[i] == last[i]; i++)
        if (first[i] == '/')
            common = i + 1;
    be_buffer title = {0};
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < count; i++)
        if ((status = be_title_from_path(group[i].path + common, &title)) == BE_OK)
            status = be_draft_add_names(draft, title.data, "", false);
    be_buffer_free(&title);
    return status;
}

static be_status uncount(be_draft *draft, size_t document, be_buffer *record) {
    BE_TRY(be_draft_read_text(draft, document, record));
    for (size_t i = 0; i < ((be_draft_document *)draft->documents.data)[document].length; i++)
        ((uint64_t *)draft->amounts.data)[((uint32_t *)record->data)[i]]--;
    return BE_OK;
}

static be_status drop_unused_columns(be_draft *draft) {
    uint32_t *map;
    BE_TRY(BE_NEW(map, draft->columns.strings.count));
    be_lexicon used = {0};
    uint64_t *amounts = draft->amounts.data;
    be_status status = BE_OK;
    for (size_t column = 0; status == BE_OK && column < draft->columns.strings.count; column++) {
        const char *word = be_strings_get(&draft->columns.strings, column);
        if (amounts[column] == 0)
            continue;
        map[column] = (uint32_t)used.strings.count;
        amounts[map[column]] = amounts[column];
        status = be_lexicon_append(&used, word, strlen(word));
    }
    be_draft_remap(draft, map);
    free(map);
    be_lexicon_free(&draft->columns);
    draft->columns = used;
    draft->amounts.size = used.strings.count * sizeof *amounts;
    return status;
}

static be_status drop_superseded(be_arrivals *self, be_draft *draft) {
    origin *origins = self->origins.data;
    size_t count = self->titles.count, kept = 0;
    bool *are_superseded;
    BE_TRY(BE_NEW(are_superseded, count));
    be_wiki_keep_latest(&draft->wiki, are_superseded);
    be_buffer record = {0};
    be_status status = BE_OK;
    for (size_t i = 0; status == BE_OK && i < count; i++) {
        if (are_superseded[i])
            status = uncount(draft, i, &record);
        else
            origins[kept++] = origins[i];
    }
    free(are_superseded);
    be_buffer_free(&record);
    self->origins.size = kept * sizeof *origins;
    self->forms[BE_ARTICLE] -= count - kept;
    return status == BE_OK && kept < count ? drop_unused_columns(draft) : status;
}

be_status be_arrivals_arrange(be_arrivals *arrivals, be_draft *draft) {
    BE_TRY(drop_superseded(arrivals, draft));
    origin *origins = arrivals->origins.data;
    size_t count = arrivals->origins.size / sizeof *origins;
    if (count == 0)
        return BE_OK;
    for (size_t i = 0; i < count; i++) {
        origins[i].title = be_strings_get(&arrivals->titles, origins[i].arrival);
        origins[i].path = be_strings_get(&arrivals->paths, origins[i].arrival);
    }
    if (arrivals->forms[BE_FILE] + arrivals->forms[BE_HTML] > 0)
        qsort(origins, count, sizeof *origins, by_place);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && share_a_title(&origins[first], &origins[end]))
            end++;
        BE_TRY(add_names(arrivals, &origins[first], end - first, draft));
    }
    be_draft_document *arranged;
    BE_TRY(BE_NEW(arranged, count));
    for (size_t i = 0; i < count; i++)
        arranged[i] = ((be_draft_document *)draft->documents.data)[origins[i].arrival];
    memcpy(draft->documents.data, arranged, draft->documents.size = count * sizeof *arranged);
    free(arranged);
    return BE_OK;
}

void be_arrivals_report(const be_arrivals *arrivals, const be_draft *draft,
                        const char *table_layout) {
    static const char *const NAMES[BE_REDIRECT][2] = {
        [BE_FILE] = {"text file", ""},
        [BE_HTML] = {"HTML page", ""},
        [BE_RECORD] = {"record", " of JSON Lines"},
        [BE_CIRRUS] = {"article", " from CirrusSearch"},
        [BE_ROW] = {"row", " of a table"},
        [BE_EXTRACT] = {"article", " from wikiextractor"},
        [BE_ARTICLE] = {"article", " from a MediaWiki dump"}};
    char line[2 * BE_MESSAGE_SIZE];
    size_t length = 0;
    for (be_form form = BE_FILE; form < BE_REDIRECT; form++) {
        size_t count = arrivals->forms[form];
        const char *layout = form == BE_RECORD ? arrivals->layout
                             : form == BE_ROW  ? table_layout
                                               : "";
        if (count > 0)
            length += be_format(line + length, sizeof line - length, "%s%zu %s%s%s%s%s%s",
                                length > 0 ? ", " : "", count, NAMES[form][0], be_plural(count),
                                NAMES[form][1], *layout ? " (" : "", layout, *layout ? ")" : "");
    }
    if (length > 0)
        be_note("read %s; language: %s", line, be_term_rules_language(draft->rules));
    const be_page_counts *pages = &draft->wiki.counts;
    size_t superseded = draft->wiki.superseded;
    if (pages->dumps > 0 || pages->others > 0)
        be_note("pages: kept %zu article%s; dropped %zu redirect%s and %zu of other namespaces",
                pages->articles, be_plural(pages->articles), pages->redirects,
                be_plural(pages->redirects), pages->others);
    if (superseded > 0)
        be_note("dropped %zu page%s for a later revision under the same title", superseded,
                be_plural(superseded));
}

void be_arrivals_free(be_arrivals *arrivals) {
    be_buffer_free(&arrivals->origins);
    be_strings_free(&arrivals->titles);
    be_strings_free(&arrivals->ids);
    be_strings_free(&arrivals->paths);
}
