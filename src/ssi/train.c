/* Sets up SSI's training, runs it, and makes a model of the result. */
#include "base/hash.h"
#include "base/number.h"
#include "runtime/describe.h"
#include "ssi/validate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_DIMENSIONS = 200 };
/* docs/benchmarks.md says how this was chosen. */
static const double DEFAULT_DROP_READ = 0.02;
static const double HELD_OUT_SHARE = 0.05;

typedef struct trainer {
    be_basic basic; /* First, since the algorithm's user is both. */
    be_ssi_options options;
    be_links *own_validation, *links;
    be_validator validator;
    be_run *run;
    char settings[512];
} trainer;

void be_ssi_options_init(be_ssi_options *options, size_t size) {
    be_ssi_options defaults = {.size = size, .drop_read = NAN};
    memcpy(options, &defaults, be_min(size, sizeof defaults));
}

static be_status adopt_options(be_ssi_options *options, const be_ssi_options *given,
                               const be_corpus *corpus) {
    be_ssi_options_init(options, sizeof *options);
    BE_TRY(be_adopt_struct(options, sizeof *options, given, "be_ssi_options"));
    const be_ssi_model *initial = options->initial;
    if (initial)
        BE_TRY(be_ssi_model_check(initial, corpus));
    if (options->dimensions == 0)
        options->dimensions = initial ? initial->dimensions : DEFAULT_DIMENSIONS;
    if (isnan(options->drop_read))
        options->drop_read = initial ? initial->drop_read : DEFAULT_DROP_READ;
    if (initial && options->dimensions != initial->dimensions)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--dim is %zu, but the model to start from has %zu",
                       options->dimensions, initial->dimensions);
    if (options->variant != BE_SSI_BASIC || options->dimensions > BE_SSI_MAX_DIMENSIONS ||
        options->drop_read < 0 || !(options->drop_write >= 0))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the variant, the dimensions or a threshold is out of range");
    return BE_OK;
}

static be_status divide_links(trainer *self, const be_corpus *corpus) {
    const char *path = corpus->file->path;
    const be_links *all = corpus->links;
    if (all->count == 0)
        return BE_FAIL(
            BE_ERROR_INPUT,
            "%s: has no links to learn from; build it again with --links FILE, where each "
            "line has the titles of two related documents, such as a page and one that it "
            "links to or cites (datasets/foldoc.py shows one way to get them)",
            path);
    if (corpus->documents < 3)
        return BE_FAIL(BE_ERROR_INPUT, "%s: training needs at least three documents", path);
    if (!self->options.validation) {
        double share = fmin(HELD_OUT_SHARE, (double)BE_TEST_TRIPLES / (double)all->count);
        be_status status = be_links_sample(all, share, BE_DEFAULT_SEED, &self->own_validation);
        if (status != BE_OK)
            return be_fail(status, "%s: %s", path, be_last_error());
        self->options.validation = self->own_validation;
        be_note("holding out %zu of the %zu links to validate on", self->own_validation->count,
                all->count);
    }
    if (self->options.validation->documents != corpus->documents)
        return BE_FAIL(BE_ERROR_ARGUMENT, "the validation links belong to another corpus");
    BE_TRY(be_links_subtract(all, self->options.validation, &self->links));
    size_t removed = all->count - self->links->count;
    if (self->links->count == 0)
        return BE_FAIL(BE_ERROR_INPUT,
                       "%s: all its links are validation links, which leaves none to "
                       "train on; 'besteffort corpus split' sets some aside",
                       path);
    if (removed > 0 && !self->own_validation)
        be_note("%s: not training on %zu link%s that the validation links repeat or reverse", path,
                removed, be_plural(removed));
    return BE_OK;
}

static void describe_settings(trainer *self) {
    const be_ssi_options *options = &self->options;
    char initial[32] = "none";
    if (options->initial)
        be_format(initial, sizeof initial, "%016" PRIx64,
                  XXH3_64bits(options->initial->weights,
                              (options->initial->words + 1) * options->dimensions * sizeof(float)));
    be_format(self->settings, sizeof self->settings,
              "the corpus's digest=%016" PRIx64 "\nthe digest of --valid-links=%016" PRIx64
              "\nthe digest of --init=%s\n--dim=%zu\n--drop-read=%.15g\n--drop-write=%.15g",
              self->basic.corpus->file->checksum, be_links_digest(options->validation), initial,
              options->dimensions, options->drop_read, options->drop_write);
}

static be_status evaluate(be_run *run, void *user, double *accuracy) {
    return be_validate(&((trainer *)user)->validator, run, accuracy);
}

static json_t *describe_training(const trainer *self) {
    return be_describe_run(self->run,
                           json_pack("{sfsbsIsI}", "drop_write", self->options.drop_write,
                                     "from_another_model", self->options.initial != NULL, "links",
                                     (json_int_t)self->links->count, "validation_links",
                                     (json_int_t)self->options.validation->count));
}

static be_status take_model(const trainer *self, be_ssi_model *model) {
    const be_basic *basic = &self->basic;
    size_t rows = (size_t)basic->bias_row + 1;
    *model = (be_ssi_model){.words = basic->bias_row,
                            .dimensions = basic->dimensions,
                            .drop_read = self->options.drop_read,
                            .progress = *be_run_progress(self->run)};
    float *weights = be_allocate_untouched(rows * basic->columns, sizeof *weights);
    if (!weights)
        return BE_ERROR_MEMORY;
    model->weights = model->trained_weights = weights;
    BE_TRY(be_run_read_table(self->run, 0, weights));
    for (size_t row = 1; basic->dimensions < basic->columns && row < rows; row++)
        memmove(weights + row * basic->dimensions, weights + row * basic->columns,
                basic->dimensions * sizeof *weights);
    model->meta =
        json_pack("{sssIsIss?sfso}", "variant", "basic", "words", (json_int_t)model->words,
                  "dimensions", (json_int_t)model->dimensions, "vocabulary",
                  json_string_value(json_object_get(basic->corpus->file->meta, "vocabulary")),
                  "drop_read", model->drop_read, "training", describe_training(self));
    return model->meta ? BE_OK : be_fail_memory();
}

static be_status train(trainer *self, const be_corpus *corpus, const be_options *options) {
    BE_TRY(divide_links(self, corpus));
    BE_TRY(be_basic_create(&self->basic, corpus, self->links, &self->options));
    BE_TRY(be_validator_create(&self->validator, &self->basic, self->options.validation));
    describe_settings(self);
    be_algorithm algorithm = be_basic_algorithm(&self->basic);
    algorithm.evaluate = evaluate;
    algorithm.quality_name = "accuracy";
    algorithm.settings = self->settings;
    BE_TRY(be_run_create(&algorithm, options, &self->run));
    if (self->options.initial && self->options.initial->file)
        be_container_release(self->options.initial->file);
    return be_run_converge(self->run);
}

be_status be_ssi_train(const be_corpus *corpus, const be_ssi_options *ssi_options,
                       const be_options *options, be_ssi_model **model) {
    BE_TRY(BE_NEW(*model, 1));
    trainer self = {0};
    be_status status = adopt_options(&self.options, ssi_options, corpus);
    if (status == BE_OK)
        status = train(&self, corpus, options);
    be_validator_destroy(&self.validator); /* Before the model is copied, to keep the peak low. */
    be_basic_destroy(&self.basic);
    if (status == BE_OK)
        status = take_model(&self, *model);
    be_run_destroy(self.run);
    be_links_destroy(self.links);
    be_links_destroy(self.own_validation);
    if (status != BE_OK) {
        be_ssi_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
