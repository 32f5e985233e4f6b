#include "base/memory.h"
#include "base/number.h"
#include "base/option.h"
#include "runtime/state.h"

#include <math.h>
#include <string.h>

enum { MAX_EPOCHS = 1000000000, MAX_STREAK = 255 };

static const char *const MODES[] = {"lockstep", "sequential", "conventional", "relaxed"};
static const char *const MITIGATIONS[] = {"none", "atomic-write", "atomic", "reschedule"};
static const char *const BACKENDS[] = {"tbb", "openmp", "mpi"};
static const char *const PRECISIONS[] = {"32", "16", "8"};

const char *be_mode_name(be_mode mode) {
    return (size_t)mode < BE_COUNT(MODES) ? MODES[mode] : NULL;
}

const char *be_mitigation_name(be_mitigation mitigation) {
    return (size_t)mitigation < BE_COUNT(MITIGATIONS) ? MITIGATIONS[mitigation] : NULL;
}

const char *be_backend_name(be_backend backend) {
    return (size_t)backend < BE_COUNT(BACKENDS) ? BACKENDS[backend] : NULL;
}

void be_options_init(be_options *options, size_t size) {
    be_options defaults = {
        .size = size, .seed = BE_DEFAULT_SEED, .target = NAN, .checkpoint_seconds = -1};
    if (options)
        memcpy(options, &defaults, be_min(size, sizeof defaults));
}

/* A program built with older headers has a shorter struct, which a newer option would overrun. */
static be_status check_room(const be_options *options, const void *field, const char *name) {
    size_t offset = (size_t)((const char *)field - (const char *)options);
    if (offset >= offsetof(be_options, lanes) && offset >= options->size)
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "there is no option --%s in a program built for an older "
                       "version of the library",
                       name);
    return BE_OK;
}

static be_status set_name(be_options *options, const char *name, const char *value) {
    size_t choice;
    if (strcmp(name, "mode") == 0) {
        BE_TRY(be_option_choice(name, value, MODES, BE_COUNT(MODES), &choice));
        options->mode = (be_mode)choice;
    } else if (strcmp(name, "mitigate") == 0) {
        BE_TRY(be_option_choice(name, value, MITIGATIONS, BE_COUNT(MITIGATIONS), &choice));
        options->mitigation = (be_mitigation)choice;
    } else if (strcmp(name, "backend") == 0) {
        BE_TRY(be_option_choice(name, value, BACKENDS, BE_COUNT(BACKENDS), &choice));
        options->backend = (be_backend)choice;
    } else if (strcmp(name, "precision") == 0) {
        BE_TRY(check_room(options, &options->precision, name));
        BE_TRY(be_option_choice(name, value, PRECISIONS, BE_COUNT(PRECISIONS), &choice));
        options->precision = (size_t)BE_FULL_PRECISION >> choice;
    } else if (strcmp(name, "checkpoint") == 0) {
        options->checkpoint = value;
        options->checkpoint_seconds = fmax(options->checkpoint_seconds, 0);
    } else if (strcmp(name, "log") == 0) {
        options->log = value;
    } else {
        return BE_FAIL(BE_ERROR_ARGUMENT, "there is no option --%s", name);
    }
    return BE_OK;
}

static bool is_flag(const char *name, void *user) {
    (void)user;
    return strcmp(name, "resume") == 0 || strcmp(name, "count-conflicts") == 0;
}

be_status be_options_set(be_options *options, const char *name, const char *value) {
    BE_REQUIRE(options, name);
    if (is_flag(name, NULL)) {
        if (value)
            return BE_FAIL(BE_ERROR_ARGUMENT, "--%s takes no value", name);
        bool *flag = strcmp(name, "resume") == 0 ? &options->resume : &options->count_conflicts;
        BE_TRY(check_room(options, flag, name));
        *flag = true;
        return BE_OK;
    }
    if (!value)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--%s is unknown, or needs a value", name);
    const struct {
        const char *name;
        size_t *field, low, high;
    } counts[] = {
        {"threads", &options->threads, 1, BE_MAX_THREADS},
        {"owners", &options->owners, 1, BE_MAX_THREADS},
        {"batch", &options->batch, 1, BE_MAX_LOOP_BATCH},
        {"lanes", &options->lanes, 1, BE_MAX_LANES},
        {"grid", &options->grid, 1, BE_MAX_GRID},
        {"drop-settled", &options->drop_settled, 0, MAX_STREAK},
        {"epochs", &options->epochs, 1, MAX_EPOCHS},
        {"patience", &options->patience, 1, MAX_EPOCHS},
    };
    const struct {
        const char *name;
        double *field;
        be_range range;
    } reals[] = {
        {"rate", &options->rate, BE_RANGE_POSITIVE},
        {"drop-share", &options->drop_share, BE_RANGE_SHARE},
        {"target", &options->target, BE_RANGE_ANY},
        {"time-limit", &options->time_limit, BE_RANGE_POSITIVE},
        {"checkpoint-every", &options->checkpoint_seconds, BE_RANGE_POSITIVE},
    };
    for (size_t i = 0; i < BE_COUNT(counts); i++)
        if (strcmp(name, counts[i].name) == 0) {
            BE_TRY(check_room(options, counts[i].field, name));
            return be_option_count(name, value, counts[i].low, counts[i].high, counts[i].field);
        }
    for (size_t i = 0; i < BE_COUNT(reals); i++)
        if (strcmp(name, reals[i].name) == 0)
            return be_option_real(name, value, reals[i].range, reals[i].field);
    if (strcmp(name, "seed") == 0)
        return be_option_count(name, value, 0, INT64_MAX, &options->seed);
    return set_name(options, name, value);
}

be_status be_options_parse(be_options *options, int *argc, char **argv) {
    BE_REQUIRE(options, argc, argv);
    char name[BE_OPTION_NAME_SIZE];
    for (const char *value; be_option_take(argc, argv, is_flag, NULL, name, &value);)
        BE_TRY(be_options_set(options, name, value));
    /* What holds only for parts waits for be_run_create, which knows the algorithm. */
    return be_check_options(options, options->size > offsetof(be_options, lanes));
}

static const char *first_fault(const be_options *options, bool has_loop) {
    bool in_order = options->mode == BE_MODE_SEQUENTIAL || options->mode == BE_MODE_CONVENTIONAL;
    if (!be_mode_name(options->mode) || !be_mitigation_name(options->mitigation) ||
        !be_backend_name(options->backend))
        return "the mode, mitigation or back end is unknown";
    if (options->batch > BE_MAX_BATCH && !has_loop)
        return "--batch takes a whole number from 1 to 65536 for this algorithm";
    if (options->batch > BE_MAX_LOOP_BATCH || options->drop_settled > MAX_STREAK ||
        options->epochs > MAX_EPOCHS || options->lanes > BE_MAX_LANES ||
        options->grid > BE_MAX_GRID)
        return "the batch, the lanes, the grid, the number of epochs or drop_settled is too large";
    if (options->precision != 0 && options->precision != BE_FULL_PRECISION &&
        options->precision != 16 && options->precision != 8)
        return "--precision takes 32, 16 or 8";
    if (!(options->drop_share >= 0 && options->drop_share < 1))
        return "--drop-share must be at least 0 and below 1";
    if (!(options->rate >= 0 && isfinite(options->rate) && options->time_limit >= 0))
        return "--rate and --time-limit must be positive numbers";
    if (in_order && options->batch > 1 && !has_loop)
        return "--batch applies to the lockstep and relaxed modes; this one runs in order";
    if (options->mitigation != BE_MITIGATE_NONE && options->mode != BE_MODE_RELAXED)
        return "--mitigate applies to --mode relaxed; the other modes lose no writes";
    if (options->backend == BE_BACKEND_MPI && options->mode != BE_MODE_LOCKSTEP)
        return "--backend mpi runs only the lockstep mode";
    if (options->owners > 0 &&
        (options->mode == BE_MODE_SEQUENTIAL || options->mode == BE_MODE_RELAXED))
        return "--owners applies to the lockstep and conventional modes";
    if (options->threads > 0 && options->owners > options->threads)
        return "--owners cannot exceed --threads";
    if (!options->checkpoint && (options->resume || options->checkpoint_seconds >= 0))
        return "--resume and --checkpoint-every need --checkpoint";
    return NULL;
}

be_status be_check_options(const be_options *options, bool has_loop) {
    BE_REQUIRE(options);
    be_options whole;
    be_options_init(&whole, sizeof whole);
    BE_TRY(be_adopt_struct(&whole, sizeof whole, options, "be_options"));
    const char *fault = first_fault(&whole, has_loop);
    return fault ? BE_FAIL(BE_ERROR_ARGUMENT, "%s", fault) : BE_OK;
}

be_status be_options_check(const be_options *options) {
    return be_check_options(options, false);
}
