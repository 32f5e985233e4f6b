/* A ready-made main() for a program that trains one algorithm. It takes the runtime's options and
 * the program's own, trains or studies, shows progress, and saves the checkpoint on Ctrl-C.
 *
 * It prints and catches signals, which the library never does. So it is compiled into the program,
 * and besteffort.h leaves it out. */
#ifndef BESTEFFORT_MAIN_H
#define BESTEFFORT_MAIN_H

#include <besteffort/besteffort.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct be_program {
    const char *name;
    const char *operands; /* Their names, with a space between two. */
    /* Reads the data, and fills in the algorithm. Its size, name and parameters are set after. */
    be_status (*describe)(char **operands, be_algorithm *algorithm);
    /* Writes the result to standard output. Under MPI only rank 0 calls it. */
    void (*print)(be_run *run);
    const char *help;               /* For --help, or NULL. */
    const be_parameter *parameters; /* Or NULL. */
    const be_options *defaults;     /* Or NULL. */
} be_program;

/* Ends a line with a row of a loop's table, with `separator` before each value. */
static inline void be_print_row(be_run *run, size_t table, size_t row, char separator) {
    const be_view *view = be_run_view(run);
    for (size_t column = 0; column < view->tables[table].columns; column++)
        printf("%c%.9g", separator, (double)be_row(view, table, row)[column]);
    putchar('\n');
}

static inline volatile sig_atomic_t *be_main_interrupt(void) {
    static volatile sig_atomic_t interrupt;
    return &interrupt;
}

static inline void be_main_on_signal(int number) {
    signal(number, be_main_on_signal);
    __atomic_store_n(be_main_interrupt(), 1, __ATOMIC_RELAXED);
}

static inline void be_main_on_note(const char *message, void *name) {
    if (be_rank() == 0)
        fprintf(stderr, "%s: %s\n", (const char *)name, message);
}

static inline void be_main_on_progress(const be_progress *now, void *user) {
    (void)user;
    fprintf(stderr, "\r%3.0f%%  ",
            100 * (double)(now->iterations + now->dropped) / (double)now->planned_iterations);
    if (now->epochs > 0)
        fprintf(stderr, "%s %-12.6g", now->quality_name, now->quality);
}

static inline void be_main_help(const be_program *program) {
    printf("Usage: %s %s [--OPTION VALUE]...\n\n", program->name, program->operands);
    if (program->help)
        printf("%s\n\n", program->help);
    for (const be_parameter *one = program->parameters; one && one->name; one++)
        printf("  --%s, from %g to %g (default: %g)\n", one->name, one->least, one->most,
               one->count ? (double)*one->count : *one->real);
    puts("  --epochs, --rate, --seed, --target, --patience, --time-limit, --log FILE.csv\n"
         "  --threads, --owners, --backend tbb|openmp|mpi\n"
         "  --mode lockstep|sequential|conventional|relaxed, --batch\n"
         "  --lanes for lanes, or --grid for strata\n"
         "  --mitigate none|atomic-write|atomic|reschedule, --count-conflicts\n"
         "  --drop-share, --drop-settled, --precision\n"
         "  --checkpoint FILE, --checkpoint-every, --resume\n"
         "  --encoding NAME of the input, as iconv names it\n"
         "  --study FOLDER or --tune, under which the runtime's options take lists\n\n"
         "The manual's pages runtime.md and study.md explain them.");
}

static inline be_status be_main_train(const be_program *program, const be_algorithm *algorithm,
                                      be_options *options, be_run **run) {
    if (options->checkpoint) {
        signal(SIGINT, be_main_on_signal);
        signal(SIGTERM, be_main_on_signal);
        options->interrupt = be_main_interrupt();
    }
    if (isatty(STDERR_FILENO))
        options->on_progress = be_main_on_progress;
    BE_TRY(be_run_create(algorithm, options, run));
    be_status status = be_run_converge(*run);
    if (options->on_progress)
        fputs("\r\033[K", stderr);
    BE_TRY(status);
    if (be_run_progress(*run)->stop == BE_STOP_INTERRUPTED)
        return be_fail(BE_ERROR_SYSTEM, "interrupted; saved %s. Add --resume to go on",
                       options->checkpoint);
    if (be_rank() == 0) {
        program->print(*run);
        fprintf(stderr, "%s\n", be_run_summary(*run));
    }
    return BE_OK;
}

/* Refuses what would give a wrong result, or lose a file, with no other sign. */
static inline be_status be_main_check(const be_options *options, char **operands) {
    const char *name;
    BE_TRY(be_instruction_set(&name));
    for (; *operands; operands++)
        if (be_path_same(*operands, options->checkpoint) || be_path_same(*operands, options->log))
            return be_fail(BE_ERROR_ARGUMENT, "%s: is both an input and an output", *operands);
    if (options->backend == BE_BACKEND_MPI || !(name = be_launcher_sign()))
        return BE_OK;
    return be_fail(
        BE_ERROR_SYSTEM,
        "a launcher started several processes, and each would train alone; add --backend "
        "mpi, or set %s=0 if each has outputs of its own",
        name);
}

/* Applies --encoding, and takes it out of the arguments. */
static inline be_status be_main_take_encoding(int *argc, char **argv) {
    static const char OPTION[] = "--encoding=";
    const size_t length = sizeof OPTION - 1;
    int kept = 1;
    for (int i = 1; i < *argc; i++) {
        if (strncmp(argv[i], OPTION, length) == 0)
            BE_TRY(be_set_encoding(argv[i] + length));
        else if (strcmp(argv[i], "--encoding") == 0)
            BE_TRY(be_set_encoding(i + 1 < *argc ? argv[++i] : ""));
        else
            argv[kept++] = argv[i];
    }
    argv[ *argc = kept] = NULL;
    return BE_OK;
}

static inline be_status be_main_work(const be_program *program, int argc, char **argv,
                                     be_study **study, be_run **run) {
    be_options options;
    be_options_init(&options, sizeof options);
    if (program->defaults)
        options = *program->defaults;
    BE_TRY(be_main_take_encoding(&argc, argv));
    if (program->parameters)
        BE_TRY(be_parameters_parse(program->parameters, &argc, argv));
    BE_TRY(be_study_parse(&argc, argv, study));
    BE_TRY(be_options_parse(&options, &argc, argv));
    int operands = program->operands[0] != '\0';
    for (const char *c = program->operands; *c; c++)
        operands += *c == ' ';
    if (argc != 1 + operands)
        return be_fail(BE_ERROR_ARGUMENT, "usage: %s %s [--OPTION VALUE]...; see --help",
                       program->name, program->operands);
    BE_TRY(be_main_check(&options, argv + 1));
    size_t ranks;
    if (options.backend == BE_BACKEND_MPI)
        BE_TRY(be_ranks_join(&ranks));
    be_algorithm algorithm;
    memset(&algorithm, 0, sizeof algorithm);
    BE_TRY(be_ranks_agree(program->describe(argv + 1, &algorithm)));
    algorithm.size = sizeof algorithm;
    algorithm.name = program->name;
    algorithm.parameters = program->parameters;
    if (!*study)
        return be_main_train(program, &algorithm, &options, run);
    be_subject subject;
    memset(&subject, 0, sizeof subject);
    subject.size = sizeof subject;
    subject.algorithm = &algorithm;
    BE_TRY(be_study_run(*study, &subject));
    puts(be_study_conclusion(*study));
    return BE_OK;
}

/* Returns the program's exit status. */
static inline int be_main(const be_program *program, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            be_main_help(program);
            return 0;
        }
    }
    be_set_note_handler(be_main_on_note, (void *)program->name);
    be_study *study = NULL;
    be_run *run = NULL;
    be_status status = be_main_work(program, argc, argv, &study, &run);
    if (status == BE_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = be_fail(BE_ERROR_SYSTEM, "cannot write to standard output");
    if (status != BE_OK)
        be_main_on_note(be_last_error(), (void *)program->name);
    be_study_destroy(study);
    be_run_destroy(run);
    return status != BE_OK;
}

#endif
