#include "support.h"

#include "base/number.h"
#include "stream/stream.h"

#include <ftw.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

be_buffer read_bytes(const char *path) {
    be_stream *stream;
    be_buffer bytes = {0};
    ASSERT_OK(be_stream_open(path, &stream));
    ASSERT_OK(be_stream_read_all(stream, SIZE_MAX, &bytes));
    ASSERT_OK(be_buffer_terminate(&bytes));
    be_stream_close(stream);
    return bytes;
}

be_options options_from(const char *format, ...) {
    static char line[512];
    va_list arguments;
    va_start(arguments, format);
    be_vformat(line, sizeof line, format, arguments);
    va_end(arguments);
    char *words[64] = {"test"}, *rest;
    int count = 1;
    for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    be_options options;
    be_options_init(&options, sizeof options);
    ASSERT_OK(be_options_parse(&options, &count, words));
    ck_assert_int_eq(count, 1);
    return options;
}

void pause_microseconds(long microseconds) {
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
}

void await(const atomic_size_t *counter, size_t value) {
    for (int tries = 0; *counter < value && tries < 100000; tries++)
        pause_microseconds(100);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

/* Starts no thread itself: Check forks for each test, and the child of a process with threads would
 * use neither back end. */
int main(int argc, char **argv) {
    char folder[] = "unit-XXXXXX";
    if (argc < 1 || !mkdtemp(folder) || chdir(folder) != 0)
        return EXIT_FAILURE;
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    bool cleaned = chdir("..") == 0 && nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
    return passed && cleaned ? EXIT_SUCCESS : EXIT_FAILURE;
}
