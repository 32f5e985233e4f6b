#include "corpus/wiki/cirrus.h"

enum { LONGEST_ACTION = 1024 };

/* Whatever is wrong with a line is told when it is parsed as a document. */
static bool parses(be_cirrus *self, be_text line) {
    return be_json_line_read(&self->line, line) == BE_OK;
}

static be_status take_site(be_cirrus *self, be_text line) {
    self->has_site = true;
    if (!parses(self, line))
        return BE_OK;
    BE_TRY(be_json_name(&self->line, be_json_get(&self->line, "language"), &self->name));
    be_site_set_language(&self->site, (be_text){self->name.data, self->name.size});
    BE_TRY(be_json_name(&self->line, be_json_get(&self->line, "wiki"), &self->name));
    self->site.is_case_sensitive = strstr(self->name.data, "wiktionary") != NULL;
    return BE_OK;
}

be_status be_cirrus_see(be_cirrus *cirrus, be_text line, bool *is_action) {
    static const char *const ACTIONS[] = {"index", "create"};
    *is_action =
        (!cirrus->has_lines || cirrus->has_actions) && line.length <= LONGEST_ACTION &&
        parses(cirrus, line) && cirrus->line.keys.count == 1 &&
        be_json_opens(be_json_find(&cirrus->line, NULL, ACTIONS, BE_COUNT(ACTIONS)).value, '{');
    cirrus->has_lines = true;
    cirrus->has_actions |= *is_action;
    return cirrus->has_actions && !*is_action && !cirrus->has_site ? take_site(cirrus, line)
                                                                   : BE_OK;
}

void be_cirrus_free(be_cirrus *cirrus) {
    be_json_line_free(&cirrus->line);
    be_buffer_free(&cirrus->name);
    *cirrus = (be_cirrus){0};
}
