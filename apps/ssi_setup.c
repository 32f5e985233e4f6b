#include "ssi_setup.h"

const option_spec SSI_OPTIONS[] = {
    {"variant", "NAME", "search, full or basic (default: search, and with links then full too)",
     SETTING},
    {"valid-links", "FILE", "Validate on these links (default: hold out 5% of the corpus's)",
     INPUT_FILE},
    LINK_BASE_OPTION,
    QUERIES_OPTION,
    QUERY_IDS_OPTION,
    {"qrels", "FILE", "Also learn from these judgements of the queries, BEIR's or TREC's",
     INPUT_FILE},
    {"valid-qrels", "FILE", "Validate on these judgements, by nDCG@10", INPUT_FILE},
    {"init", "MODEL", "Start from this model's weights, for the words that it has", INPUT_FILE},
    {0},
};

const option_spec SSI_KNOBS[] = {
    {"dim", "N", "Dimensions of the vectors (default: 200)", SETTING},
    {"drop-read", "X",
     "Ignore words lighter than this, also when the model is used (train's default: 0.02; 0 in "
     "search)",
     SETTING},
    {"drop-write", "X", "Leave the rows of words lighter than this unwritten (default: 0)",
     SETTING},
    {0},
};

static be_status read_judgements(const invocation *call, const ssi_setup *setup, const char *option,
                                 be_judgements **judgements) {
    const char *path = get_text(call, option);
    return path ? be_judgements_read(setup->corpus, get_text(call, "queries"), path, judgements)
                : BE_OK;
}

be_status load_ssi(const invocation *call, ssi_setup *setup) {
    static const char *const VARIANTS[] = {"basic", "full", "search"};
    static const be_ssi_variant VALUES[] = {BE_SSI_BASIC, BE_SSI_FULL, BE_SSI_SEARCH};
    size_t variant = SIZE_MAX;
    be_numbering numbering = BE_UNNUMBERED;
    const char *links = get_text(call, "valid-links");
    be_ssi_options_init(&setup->options, sizeof setup->options);
    BE_TRY(get_choice(call, "variant", VARIANTS, LENGTH(VARIANTS), &variant));
    BE_TRY(get_numbering(call, "link-base", &numbering));
    if (numbering != BE_UNNUMBERED && !links)
        return FAIL(BE_ERROR_ARGUMENT, "--link-base applies to --valid-links");
    bool has_judgements = get_text(call, "qrels") || get_text(call, "valid-qrels");
    if (has_judgements && !get_text(call, "queries"))
        return FAIL(BE_ERROR_ARGUMENT, "--qrels and --valid-qrels need --queries");
    if (get_text(call, "valid-qrels") && get_text(call, "target-accuracy"))
        return FAIL(BE_ERROR_ARGUMENT,
                    "--target-accuracy does not go with --valid-qrels, which measures nDCG@10");
    if (!has_judgements && (get_text(call, "queries") || get_text(call, "query-ids")))
        return FAIL(BE_ERROR_ARGUMENT, "--queries and --query-ids need --qrels or --valid-qrels");
    BE_TRY(be_corpus_open(call->operands[0], &setup->corpus));
    if (links)
        BE_TRY(be_links_read(setup->corpus, links, numbering, &setup->validation));
    BE_TRY(read_judgements(call, setup, "qrels", &setup->judgements));
    BE_TRY(read_judgements(call, setup, "valid-qrels", &setup->valid_judgements));
    if (get_text(call, "init"))
        BE_TRY(be_ssi_model_open(get_text(call, "init"), &setup->initial));
    setup->options.variant = variant == SIZE_MAX ? BE_SSI_DEFAULT : VALUES[variant];
    setup->options.judgements = setup->judgements;
    setup->options.valid_judgements = setup->valid_judgements;
    setup->options.validation = setup->validation;
    setup->options.initial = setup->initial;
    return BE_OK;
}

void release_ssi(ssi_setup *setup) {
    be_ssi_model_destroy(setup->initial);
    be_judgements_destroy(setup->judgements);
    be_judgements_destroy(setup->valid_judgements);
    be_links_destroy(setup->validation);
    be_corpus_close(setup->corpus);
}
