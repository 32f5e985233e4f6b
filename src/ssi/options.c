#include "ssi/options.h"

#include "base/number.h"
#include "ssi/judgements.h"

#include <inttypes.h>

enum { DEFAULT_DIMENSIONS = 200 };
/* docs/benchmarks.md says how this was chosen. `search` keeps a document's heaviest words anyway.
 */
static const double DEFAULT_DROP_READ = 0.02;

void be_ssi_options_init(be_ssi_options *options, size_t size) {
    be_ssi_options defaults = {.size = size, .drop_read = NAN};
    if (options)
        memcpy(options, &defaults, be_min(size, sizeof defaults));
}

static be_ssi_variant default_variant(const be_ssi_options *options, const be_corpus *corpus,
                                      bool *adds_search) {
    const be_ssi_model *initial = options->initial;
    if (initial && !(initial->variant == BE_SSI_FULL && initial->search_weights))
        return initial->variant;
    if (!corpus->has_words)
        return BE_SSI_FULL;
    *adds_search = corpus->links->count > 0 || options->validation;
    return *adds_search ? BE_SSI_FULL : BE_SSI_SEARCH;
}

be_status be_ssi_options_resolve(const be_ssi_options *given, const be_corpus *corpus,
                                 be_ssi_options *options, bool *adds_search) {
    BE_TRY(be_corpus_need_vectors(corpus));
    be_ssi_options_init(options, sizeof *options);
    BE_TRY(be_adopt_struct(options, sizeof *options, given, "be_ssi_options"));
    options->size = sizeof *options;
    const be_ssi_model *initial = options->initial;
    if (initial)
        BE_TRY(be_ssi_model_check_start(initial, corpus));
    *adds_search = false;
    if (options->variant == BE_SSI_DEFAULT)
        options->variant = default_variant(options, corpus, adds_search);
    bool is_search = options->variant == BE_SSI_SEARCH;
    if (options->dimensions == 0)
        options->dimensions = initial ? initial->dimensions : DEFAULT_DIMENSIONS;
    if (isnan(options->drop_read))
        options->drop_read = initial && initial->variant == options->variant ? initial->drop_read
                             : is_search                                     ? 0
                                                                             : DEFAULT_DROP_READ;
    if (is_search && options->validation)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--valid-links does not apply to the variant search");
    if ((options->judgements || options->valid_judgements) && !is_search && !*adds_search)
        return BE_FAIL(BE_ERROR_ARGUMENT, "judgements apply to the variant search, not to %s",
                       be_ssi_variant_name(options->variant));
    BE_TRY(be_judgements_check(options->judgements, corpus));
    BE_TRY(be_judgements_check(options->valid_judgements, corpus));
    return be_ssi_options_check(options);
}

be_status be_ssi_options_check(const be_ssi_options *options) {
    const be_ssi_model *initial = options->initial;
    if (initial && options->dimensions != initial->dimensions)
        return BE_FAIL(BE_ERROR_ARGUMENT, "--dim is %zu, but the model to start from has %zu",
                       options->dimensions, initial->dimensions);
    if (initial && options->variant != initial->variant &&
        !(options->variant == BE_SSI_SEARCH && initial->search_weights))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--variant is %s, but the model to start from is %s",
                       be_ssi_variant_name(options->variant),
                       be_ssi_variant_name(initial->variant));
    if (options->variant > BE_SSI_SEARCH || options->dimensions > BE_SSI_MAX_DIMENSIONS ||
        options->drop_read < 0 || !(options->drop_write >= 0))
        return BE_FAIL(BE_ERROR_ARGUMENT,
                       "the variant, the dimensions or a threshold is out of range");
    return BE_OK;
}

be_status be_ssi_check_dropping(const be_ssi_options *ssi, const be_options *options) {
    if (options->drop_settled == 0 || ssi->variant == BE_SSI_BASIC)
        return BE_OK;
    return BE_FAIL(BE_ERROR_ARGUMENT,
                   "--drop-settled applies only to --variant basic: %s draws its minibatches anew "
                   "in each epoch, so none could be dropped",
                   be_ssi_variant_name(ssi->variant));
}

static size_t describe_digest(const char *option, bool is_given, uint64_t digest, char *text,
                              size_t size) {
    return is_given ? be_format(text, size, "the digest of %s=%016" PRIx64 "\n", option, digest)
                    : 0;
}

void be_ssi_describe_settings(const be_corpus *corpus, const be_ssi_options *options, char *text,
                              size_t size) {
    char initial[32] = "none";
    if (options->initial)
        be_format(initial, sizeof initial, "%016" PRIx64, be_ssi_model_digest(options->initial));
    size_t used =
        be_format(text, size, "the corpus's digest=%016" PRIx64 "\n", corpus->file->checksum);
    used += describe_digest("--valid-links", options->validation,
                            options->validation ? be_links_digest(options->validation) : 0,
                            text + used, size - used);
    used += describe_digest("--qrels", options->judgements,
                            be_judgements_digest(options->judgements), text + used, size - used);
    used +=
        describe_digest("--valid-qrels", options->valid_judgements,
                        be_judgements_digest(options->valid_judgements), text + used, size - used);
    be_format(text + used, size - used,
              "the digest of --init=%s\n--dim=%zu\n--drop-read=%.15g\n--drop-write=%.15g", initial,
              options->dimensions, options->drop_read, options->drop_write);
}
