#include "study/json_writer.h"

#include "stream/json_text.h"

be_json_node be_json_begin(bool *has_failed) {
    json_t *root = json_object();
    *has_failed = !root;
    return (be_json_node){root, has_failed};
}

typedef struct dump {
    be_buffer *text;
    bool *has_failed;
} dump;

/* Jansson ignores a failure while it writes a key, so the failure is noted here. */
static int append_piece(const char *bytes, size_t size, void *user) {
    const dump *self = user;
    *self->has_failed |= be_buffer_append(self->text, bytes, size) != BE_OK;
    return *self->has_failed ? -1 : 0;
}

be_status be_json_finish(be_json_node root, size_t flags, be_buffer *text) {
    bool is_whole =
        !*root.has_failed &&
        json_dump_callback(root.value, append_piece, &(dump){text, root.has_failed}, flags) == 0;
    json_decref(root.value);
    return is_whole && !*root.has_failed ? be_buffer_terminate(text) : be_fail_memory();
}

/* Takes the value over. Jansson refuses a NULL parent, key or value, and then frees the value. */
static be_json_node put(be_json_node parent, const char *key, json_t *value) {
    json_t *valid_key = key ? be_json_text(key) : NULL;
    bool failed = key ? json_object_set_new(parent.value, json_string_value(valid_key), value) != 0
                      : json_array_append_new(parent.value, value) != 0;
    json_decref(valid_key);
    *parent.has_failed |= failed;
    return (be_json_node){failed ? NULL : value, parent.has_failed};
}

be_json_node be_put_object(be_json_node parent, const char *key) {
    return put(parent, key, json_object());
}

be_json_node be_put_array(be_json_node parent, const char *key) {
    return put(parent, key, json_array());
}

void be_put_text(be_json_node parent, const char *key, const char *text) {
    put(parent, key, be_json_text(text));
}

void be_put_count(be_json_node parent, const char *key, uint64_t count) {
    put(parent, key, json_integer((json_int_t)count));
}

void be_put_number(be_json_node parent, const char *key, double number) {
    put(parent, key, be_json_number(number));
}

void be_put_flag(be_json_node parent, const char *key, bool flag) {
    put(parent, key, json_boolean(flag));
}
