/* What every subcommand shares: its description, its parsed arguments, and its way of answering. */
#ifndef BE_APPS_COMMAND_H
#define BE_APPS_COMMAND_H

#include "support.h"

#include <jansson.h>

enum { MAX_OPTIONS = 80, MAX_OPTION_LISTS = 6 };

/* Whether an option's value is a file, so that clashes are found before any work. An OPERAND's
 * value joins the operands, so it may come many times. */
typedef enum option_role { SETTING, INPUT_FILE, OUTPUT_FILE, OPERAND, GROWING_LIST } option_role;

typedef struct option_spec {
    const char *name;
    const char *value_name; /* NULL for a flag. */
    const char *help;
    option_role role;
} option_spec;

/* What -o names. */
typedef enum output_kind {
    RESULTS_FILE,
    PRODUCT_FILE,
    PRODUCT_FOLDER,
    OPTIONAL_FILE,
    OPTIONAL_FOLDER
} output_kind;

typedef struct invocation invocation;

typedef struct command {
    const char *name; /* One or two words. */
    const char *operands, *summary, *details, *example;
    size_t fewest_operands, most_operands;
    size_t file_operands; /* How many of the first operands are files. */
    output_kind output;
    const char *output_help;
    const option_spec
        *options[MAX_OPTION_LISTS]; /* Each list ends with an option that has no name. */
    bool takes_lists;               /* It is a study, so even the threads may be a list. */
    bool trains;                    /* It trains one model, and so may run on several ranks. */
    be_status (*run)(invocation *call);
} command;

struct invocation {
    const command *command;
    const option_spec *options[MAX_OPTIONS];
    const char *values[MAX_OPTIONS]; /* NULL: not given. A flag that is given has "". */
    size_t option_count;
    const char **operands;
    size_t operand_count;

    char command_line[4096], growing_list[4096]; /* A command has at most one such option. */
    be_profile *profile;
    be_options runtime; /* With the threads, the back end and the seed. */
    const char *output;
    bool quiet, json;
    be_outfile *results_file; /* Standard output, unless -o names a file for the results. */
    FILE *results;            /* Its stream. */
    size_t ranks;             /* 0 without --backend mpi. */
    be_team *team;            /* Made by need_team. */
    be_device *device;        /* Opened by need_device. */
};

extern const command info_command, corpus_build_command, corpus_split_command,
    corpus_export_command, ssi_train_command, ssi_eval_command, ssi_index_command,
    ssi_search_command, ssi_score_command, ssi_export_command, glvq_train_command,
    glvq_eval_command, glvq_predict_command, glvq_export_command, eyes_train_command,
    eyes_crop_command, eyes_eval_command, eyes_detect_command, features_gradient_command,
    study_ssi_command, study_glvq_command, study_from_command, tune_ssi_command, tune_glvq_command,
    rerank_command, features_color_command, features_texture_command, texture_command,
    compare_command;

/* Parses the arguments, runs the command, and returns the exit status. */
int run_command(const command *chosen, int argc, char **argv);

/* An option's value, or NULL. The other getters leave `value` alone if it is not given. */
const char *get_text(const invocation *call, const char *name);
be_status need_text(const invocation *call, const char *name, const char **value);
be_status get_count(const invocation *call, const char *name, size_t low, size_t high,
                    size_t *value);
be_status get_real(const invocation *call, const char *name, be_range range, double *value);
be_status get_choice(const invocation *call, const char *name, const char *const *choices,
                     size_t count, size_t *value);
be_status get_numbering(const invocation *call, const char *name, be_numbering *value);

/* Moves the first entry of a list with commas, which may be NULL, into PATH_MAX bytes. */
bool take_from_list(const char **list, char *entry);

be_status need_team(invocation *call);
be_status need_device(invocation *call);

#define DEVICE_OPTION                                                                              \
    { "device", "NAME", "auto (default), cpu, opencl, or opencl:N as 'info' lists them", SETTING }

/* Keeps the results that are printed so far, although the command is about to fail. */
be_status finish_results(invocation *call);

/* Fails if `path` is one of the command's input files. */
be_status refuse_input_as_output(const invocation *call, const char *path);

#define LINK_BASE_OPTION                                                                           \
    { "link-base", "0|1", "The list has row numbers, counted from this, and not titles", SETTING }

#endif
