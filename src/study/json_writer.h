/* Builds a JSON document. A failed allocation is remembered and reported at the end, so that no
 * member is ever lost in silence. */
#ifndef BE_STUDY_JSON_WRITER_H
#define BE_STUDY_JSON_WRITER_H

#include "study/record.h"

/* An object or an array of the document. */
typedef struct be_json_node {
    struct json_t *value;
    bool *has_failed; /* All the nodes of a document share this. */
} be_json_node;

/* Starts a document that is an object. `has_failed` must last until be_json_finish. */
be_json_node be_json_begin(bool *has_failed);
/* Appends the document to `text`, and frees it. `flags` are those of Jansson's json_dumps. */
be_status be_json_finish(be_json_node root, size_t flags, be_buffer *text);

/* Each adds a member to an object or, if `key` is NULL, an element to an array. Keys and texts need
 * not be UTF-8. A number that is not finite becomes null. */
be_json_node be_put_object(be_json_node parent, const char *key);
be_json_node be_put_array(be_json_node parent, const char *key);
void be_put_text(be_json_node parent, const char *key, const char *text);
void be_put_count(be_json_node parent, const char *key, uint64_t count);
void be_put_number(be_json_node parent, const char *key, double number);
void be_put_flag(be_json_node parent, const char *key, bool flag);

/* The members that study.json and the result share, from record_write.c. */
void be_put_findings(be_json_node parent, const be_findings *findings);
void be_put_machines_and_commands(be_json_node parent, const be_record *record);
void be_put_untrained(be_json_node parent, const be_record *record, const char *quality_key);
void be_put_missing_events(be_json_node parent, const be_missing_events *missing);

#endif
