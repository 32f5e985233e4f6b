#include "store/container.h"
#include "support.h"

static be_buffer make_file(void) {
    be_writer *writer;
    ASSERT_OK(be_writer_open("file", BE_KIND_SSI_MODEL, &writer));
    be_writer_section(writer, "empty", NULL, 0);
    be_writer_section(writer, "text", "hello", 5);
    be_writer_append(writer, ", world", 8);
    ASSERT_OK(be_writer_finish(writer, be_writer_meta(writer, json_pack("{si}", "answer", 42))));
    return read_bytes("file");
}

START_TEST(sections_come_back) {
    be_buffer bytes = make_file();
    be_container *file;
    const void *text;
    ASSERT_OK(be_container_open("file", BE_KIND_ANY, &file));
    ASSERT_OK(be_container_array(file, "text", 13, 1, &text));
    ck_assert_str_eq(text, "hello, world");
    ck_assert_int_eq(json_integer_value(json_object_get(file->meta, "answer")), 42);
    ASSERT_FAILS(be_container_array(file, "text", 12, 1, &text), BE_ERROR_INPUT, "wrong size");
    be_container_close(file);
    ASSERT_FAILS(be_container_open("file", BE_KIND_CORPUS, &file), BE_ERROR_INPUT,
                 "where the corpus");
    be_buffer_free(&bytes);
}
END_TEST

START_TEST(every_changed_byte_and_every_other_length_is_refused) {
    be_buffer bytes = make_file();
    unsigned char *data = bytes.data;
    be_container *file;
    for (size_t i = 0; i < bytes.size; i++) {
        data[i] ^= (unsigned char)(1 << i % 8);
        write_bytes("altered", data, bytes.size);
        data[i] ^= (unsigned char)(1 << i % 8);
        ASSERT_FAILS(be_container_open("altered", BE_KIND_ANY, &file), BE_ERROR_INPUT, "altered: ");
        write_bytes("cut", data, i);
        ASSERT_FAILS(be_container_open("cut", BE_KIND_ANY, &file), BE_ERROR_INPUT, "cut: ");
    }
    write_bytes("longer", data, bytes.size + 1);
    ASSERT_FAILS(be_container_open("longer", BE_KIND_ANY, &file), BE_ERROR_INPUT, "damaged");
    be_buffer_free(&bytes);
}
END_TEST

START_TEST(a_newer_format_is_refused_by_name) {
    be_buffer bytes = make_file();
    ((be_container_header *)bytes.data)->version = 99;
    write_bytes("newer", bytes.data, bytes.size);
    be_container *file;
    ASSERT_FAILS(be_container_open("newer", BE_KIND_ANY, &file), BE_ERROR_INPUT,
                 "ssi model format 99");
    be_buffer_free(&bytes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sections_come_back);
    tcase_add_test(tests, every_changed_byte_and_every_other_length_is_refused);
    tcase_add_test(tests, a_newer_format_is_refused_by_name);
}
