/* Finds the subcommand. */
#include "print.h"

#include <argp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const command *const COMMANDS[] = {
    &corpus_build_command,   &corpus_split_command,
    &corpus_export_command,  &ssi_train_command,
    &ssi_eval_command,       &ssi_index_command,
    &ssi_search_command,     &ssi_score_command,
    &ssi_export_command,     &glvq_train_command,
    &glvq_eval_command,      &glvq_predict_command,
    &glvq_export_command,    &eyes_train_command,
    &eyes_crop_command,      &eyes_eval_command,
    &eyes_detect_command,    &features_gradient_command,
    &features_color_command, &features_texture_command,
    &texture_command,        &compare_command,
    &study_ssi_command,      &study_glvq_command,
    &study_from_command,     &tune_ssi_command,
    &tune_glvq_command,      &rerank_command,
    &info_command,
};

__attribute__((visibility("default"))) const char *argp_program_version = PACKAGE_STRING;

static bool starts_with_word(const char *name, const char *word) {
    return strcspn(name, " ") == strlen(word) && strncmp(name, word, strlen(word)) == 0;
}

/* `group` NULL lists every command. */
static void print_help(FILE *stream, const char *group) {
    fputs("Usage: besteffort COMMAND [OPTION...]\n"
          "Best-effort training: relax and drop work, and see what that buys and costs.\n\n",
          stream);
    for (size_t i = 0; i < LENGTH(COMMANDS); i++)
        if (!group || starts_with_word(COMMANDS[i]->name, group))
            fprintf(stream, "  %-18s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nEach command has its own --help. --version gives the version.\n\nExample:\n"
          "  besteffort corpus build articles/ --links links.tsv -o wiki.corpus\n"
          "  besteffort ssi train wiki.corpus -o wiki.model\n"
          "  besteffort ssi search wiki.model wiki.corpus \"volcanic islands\"\n",
          stream);
}

static int answer_without_command(const char *group, const char *word) {
    if (word && (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)) {
        puts(argp_program_version);
    } else if (word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
                        strcmp(word, "-?") == 0 || strcmp(word, "help") == 0)) {
        print_help(stdout, group);
    } else {
        if (word) {
            be_fail(BE_ERROR_ARGUMENT, "'%s' is not a command%s", word,
                    word[0] == '-' ? "; options go after the command" : "");
            fprintf(stderr, "besteffort: %s\n", be_last_error());
        }
        print_help(stderr, group);
        return 2;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void *allocate_json(size_t size) {
    void *block = malloc(size);
    if (!block)
        exit_for_memory();
    return block;
}

int main(int argc, char **argv) {
    /* A limit on file sizes, or a reader who has gone, then shows as an error that names the file.
     * Losing the reader of our progress costs nothing. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    json_set_alloc_funcs(allocate_json, free);
    const char *group = NULL;
    for (size_t i = 0; argc > 1 && i < LENGTH(COMMANDS); i++) {
        const char *name = COMMANDS[i]->name, *space = strchr(name, ' ');
        if (!starts_with_word(name, argv[1]))
            continue;
        if (!space && (!group || (argc > 2 && strncmp(argv[2], "--", 2) == 0 &&
                                  strcmp(argv[2], "--help") != 0)))
            return run_command(COMMANDS[i], argc - 1, argv + 1);
        if (space && argc > 2 && strcmp(space + 1, argv[2]) == 0)
            return run_command(COMMANDS[i], argc - 2, argv + 2);
        group = argv[1];
    }
    return answer_without_command(group, argc > 1 ? argv[group ? 2 : 1] : NULL);
}
