#include "command.h"

#include "print.h"

#include <argp.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_KEY = 0x100, EXIT_USAGE = 2 };

static const option_spec COMMON_OPTIONS[] = {
    {"threads", "N", "Threads to use (default: the CPUs that affinity and cgroup allow)", SETTING},
    {"backend", "NAME", "tbb (default) or openmp; to train under mpirun, mpi", SETTING},
    {"seed", "N", "Seed of all random choices (default: 1)", SETTING},
    {"json", NULL, "Give the result as one JSON object", SETTING},
    {"quiet", NULL, "Show no progress", SETTING},
    {0},
};

static const option_spec TEXT_OPTIONS[] = {
    {"encoding", "NAME", "The encoding of text files, as iconv names it (default: UTF-8)", SETTING},
    {0},
};

static bool reads_text(const command *chosen) {
    static const command *const OTHERS[] = {
        &info_command,       &corpus_split_command, &corpus_export_command,
        &ssi_index_command,  &ssi_export_command,   &glvq_export_command,
        &study_from_command, &texture_command,      &compare_command};
    for (size_t i = 0; i < LENGTH(OTHERS); i++)
        if (chosen == OTHERS[i])
            return false;
    return true;
}

const char *get_text(const invocation *call, const char *name) {
    for (size_t i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i]->name, name) == 0)
            return call->values[i];
    return NULL;
}

be_status need_text(const invocation *call, const char *name, const char **value) {
    *value = get_text(call, name);
    return *value ? BE_OK : FAIL(BE_ERROR_ARGUMENT, "--%s is required", name);
}

be_status get_count(const invocation *call, const char *name, size_t low, size_t high,
                    size_t *value) {
    const char *text = get_text(call, name);
    return text ? be_option_count(name, text, low, high, value) : BE_OK;
}

be_status get_real(const invocation *call, const char *name, be_range range, double *value) {
    const char *text = get_text(call, name);
    return text ? be_option_real(name, text, range, value) : BE_OK;
}

be_status get_choice(const invocation *call, const char *name, const char *const *choices,
                     size_t count, size_t *value) {
    const char *text = get_text(call, name);
    return text ? be_option_choice(name, text, choices, count, value) : BE_OK;
}

be_status get_numbering(const invocation *call, const char *name, be_numbering *value) {
    size_t base = SIZE_MAX;
    BE_TRY(get_count(call, name, 0, 1, &base));
    if (base != SIZE_MAX)
        *value = base == 0 ? BE_FROM_ZERO : BE_FROM_ONE;
    return BE_OK;
}

be_status need_team(invocation *call) {
    return call->team ? BE_OK
                      : be_team_create(call->runtime.backend, call->runtime.threads, &call->team);
}

be_status need_device(invocation *call) {
    return be_device_open(get_text(call, "device") ? get_text(call, "device") : "auto",
                          &call->device);
}

bool take_from_list(const char **list, char *entry) {
    if (!*list)
        return false;
    *list += strspn(*list, " ");
    size_t length = strcspn(*list, ",");
    format_text(entry, PATH_MAX, "%.*s", (int)length, *list);
    *list = (*list)[length] == ',' ? *list + length + 1 : NULL;
    return true;
}

be_status finish_results(invocation *call) {
    be_outfile *file = call->results_file;
    call->results_file = NULL;
    call->results = NULL;
    return be_outfile_finish(file, BE_OK);
}

static error_t take_argument(int key, char *value, struct argp_state *state) {
    invocation *call = state->input;
    if (key == ARGP_KEY_ARG) {
        call->operands[call->operand_count++] = value;
    } else if (key == 'o') {
        call->output = value;
    } else if (key >= FIRST_KEY && key < FIRST_KEY + MAX_OPTIONS) {
        size_t index = (size_t)(key - FIRST_KEY);
        /* A later setting overrides an earlier one, but a file would silently go unused. */
        if (call->options[index]->role == GROWING_LIST) {
            size_t length = strlen(call->growing_list);
            format_text(call->growing_list + length, sizeof call->growing_list - length, "%s%s",
                        length ? "," : "", value);
            value = call->growing_list;
        } else if (call->options[index]->role == OPERAND)
            call->operands[call->operand_count++] = value;
        else if (call->values[index] && call->options[index]->role != SETTING)
            argp_error(state, "--%s takes one file, and is given twice",
                       call->options[index]->name);
        call->values[index] = value ? value : "";
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static be_status parse(invocation *call, int argc, char **argv) {
    const command *chosen = call->command;
    const option_spec *lists[] = {[MAX_OPTION_LISTS] = reads_text(chosen) ? TEXT_OPTIONS : NULL,
                                  COMMON_OPTIONS};
    memcpy(lists, chosen->options, sizeof chosen->options);
    struct argp_option table[MAX_OPTIONS + 2] = {
        {"output", 'o', "PATH", 0,
         chosen->output_help ? chosen->output_help
                             : "Write the result here, not to standard output",
         1},
    };
    for (size_t list = 0; list < LENGTH(lists); list++) {
        for (const option_spec *one = lists[list]; one && one->name; one++) {
            int key = FIRST_KEY + (int)call->option_count;
            call->options[call->option_count++] = one;
            table[call->option_count] =
                (struct argp_option){one->name, key, one->value_name, 0, one->help, (int)list + 1};
        }
    }
    char text[2048];
    format_text(text, sizeof text, "%s.\v%s\n\nExample:\n  %s", chosen->summary, chosen->details,
                chosen->example);
    struct argp parser = {table, take_argument, chosen->operands, text, NULL, NULL, NULL};
    call->operands = calloc((size_t)argc, sizeof(const char *));
    argp_err_exit_status = EXIT_USAGE;
    if (!call->operands || argp_parse(&parser, argc, argv, 0, NULL, call) != 0)
        return FAIL_MEMORY();
    if (call->operand_count < chosen->fewest_operands ||
        call->operand_count > chosen->most_operands)
        return FAIL(BE_ERROR_ARGUMENT, "expected %s, but got %zu operand%s", chosen->operands,
                    call->operand_count, PLURAL(call->operand_count));
    return BE_OK;
}

be_status refuse_input_as_output(const invocation *call, const char *path) {
    bool clashes = false;
    for (size_t i = 0; i < MIN(call->operand_count, call->command->file_operands); i++)
        clashes |= be_path_same(call->operands[i], path);
    for (size_t i = 0; i < call->option_count; i++)
        if (call->values[i] && call->options[i]->role == INPUT_FILE)
            clashes |= be_path_same(call->values[i], path);
    return clashes ? FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", path) : BE_OK;
}

static be_status check_outputs(const invocation *call) {
    const char *outputs[MAX_OPTIONS + 1];
    size_t count = 0;
    output_kind kind = call->command->output;
    if ((kind == PRODUCT_FILE || kind == PRODUCT_FOLDER) && !call->output)
        return FAIL(BE_ERROR_ARGUMENT, "-o is required");
    if (call->output && (kind != PRODUCT_FOLDER && kind != OPTIONAL_FOLDER))
        outputs[count++] = call->output;
    for (size_t i = 0; i < call->option_count; i++)
        if (call->values[i] && call->options[i]->role == OUTPUT_FILE)
            outputs[count++] = call->values[i];
    for (size_t i = 0; i < count; i++) {
        if (call->command->output != RESULTS_FILE &&
            be_outfile_kind_of(outputs[i]) == BE_OUTFILE_STANDARD)
            return FAIL(BE_ERROR_ARGUMENT, "standard output carries the summary; name a file");
        BE_TRY(refuse_input_as_output(call, outputs[i]));
        for (size_t other = 0; other < i; other++)
            if (be_path_same(outputs[i], outputs[other]))
                return FAIL(BE_ERROR_INPUT, "%s: is named for two outputs", outputs[i]);
        if (be_rank() == 0)
            BE_TRY(be_outfile_check(outputs[i]));
    }
    return BE_OK;
}

/* Only rank 0 speaks, and writes files. */
static be_status join_ranks(invocation *call) {
    if (!call->command->trains)
        return FAIL(BE_ERROR_ARGUMENT, "--backend mpi applies only to training");
    BE_TRY(be_ranks_join(&call->ranks));
    if (be_rank() > 0) {
        call->quiet = true;
        be_set_note_handler(NULL, NULL);
    }
    return BE_OK;
}

/* Without ranks, each process that a launcher started would train alone and write the same files.
 */
static be_status refuse_lone_copies(const invocation *call) {
    const char *sign = be_launcher_sign();
    if (!sign || call->ranks > 0 || !(call->command->trains || call->command->takes_lists))
        return BE_OK;
    const char *remedy = call->command->trains ? "add --backend mpi" : "start only one";
    return FAIL(
        BE_ERROR_SYSTEM,
        "a launcher started several processes (%s=%s), and each would train alone and write "
        "the same files; %s, or set %s=0 if each has outputs of its own",
        sign, getenv(sign), remedy, sign);
}

static be_status prepare(invocation *call) {
    static const char *const NAMES[] = {"threads", "backend", "seed"};
    const char *instruction_set;
    BE_TRY(be_instruction_set(&instruction_set));
    be_options_init(&call->runtime, sizeof call->runtime);
    for (size_t i = 0; i < LENGTH(NAMES); i++) {
        const char *value = get_text(call, NAMES[i]);
        if (value && !call->command->takes_lists)
            BE_TRY(be_options_set(&call->runtime, NAMES[i], value));
    }
    BE_TRY(be_set_encoding(get_text(call, "encoding")));
    call->json = get_text(call, "json") != NULL;
    call->quiet = get_text(call, "quiet") != NULL;
    if (call->runtime.backend == BE_BACKEND_MPI)
        BE_TRY(join_ranks(call));
    BE_TRY(refuse_lone_copies(call));
    BE_TRY(check_outputs(call));
    bool to_file = call->output && call->command->output == RESULTS_FILE;
    BE_TRY(be_outfile_open(to_file ? call->output : "-", &call->results_file));
    call->results = be_outfile_stream(call->results_file);
    return BE_OK;
}

int run_command(const command *chosen, int argc, char **argv) {
    char program[64];
    format_text(program, sizeof program, "besteffort %s", chosen->name);
    argv[0] = program;
    be_set_note_handler(print_note, NULL);
    invocation call = {.command = chosen};
    format_text(call.command_line, sizeof call.command_line, "%s ", program);
    size_t length = strlen(call.command_line);
    be_spell_command(call.command_line + length, sizeof call.command_line - length, argc - 1,
                     argv + 1);
    be_status status = parse(&call, argc, argv);
    if (status == BE_OK)
        status = prepare(&call);
    if (status == BE_OK)
        status = chosen->run(&call);
    status = be_ranks_agree(be_outfile_finish(call.results_file, status));
    be_team_destroy(call.team);
    be_device_close(call.device);
    be_profile_destroy(call.profile);
    free(call.operands);
    if (status == BE_OK)
        return EXIT_SUCCESS;
    if (be_rank() == 0)
        print_note(be_last_error(), NULL);
    if (be_rank() == 0 && status == BE_ERROR_ARGUMENT)
        fprintf(stderr, "Try '%s --help'.\n", program);
    return status == BE_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}
