#include "ssi_setup.h"

const option_spec SSI_OPTIONS[] = {
    {"variant", "NAME", "full (default), or basic as in Meng et al.", SETTING},
    {"valid-links", "FILE", "Validate on these links (default: hold out 5% of the corpus's)",
     INPUT_FILE},
    LINK_BASE_OPTION,
    {"init", "MODEL", "Start from this model's weights", INPUT_FILE},
    {0},
};

const option_spec SSI_KNOBS[] = {
    {"dim", "N", "Dimensions of the vectors (default: 200)", SETTING},
    {"drop-read", "X",
     "Ignore words lighter than this, also when the model is used (train's default: 0.02)",
     SETTING},
    {"drop-write", "X", "Leave the rows of words lighter than this unwritten (default: 0)",
     SETTING},
    {0},
};

be_status load_ssi(const invocation *call, ssi_setup *setup) {
    static const char *const VARIANTS[] = {"basic", "full"};
    size_t variant = SIZE_MAX;
    be_numbering numbering = BE_UNNUMBERED;
    const char *links = get_text(call, "valid-links");
    be_ssi_options_init(&setup->options, sizeof setup->options);
    BE_TRY(get_choice(call, "variant", VARIANTS, LENGTH(VARIANTS), &variant));
    BE_TRY(get_numbering(call, "link-base", &numbering));
    if (numbering != BE_UNNUMBERED && !links)
        return FAIL(BE_ERROR_ARGUMENT, "--link-base applies to --valid-links");
    BE_TRY(be_corpus_open(call->operands[0], &setup->corpus));
    if (links)
        BE_TRY(be_links_read(setup->corpus, links, numbering, &setup->validation));
    if (get_text(call, "init"))
        BE_TRY(be_ssi_model_open(get_text(call, "init"), &setup->initial));
    setup->options.variant = variant == SIZE_MAX ? BE_SSI_DEFAULT
                             : variant == 0      ? BE_SSI_BASIC
                                                 : BE_SSI_FULL;
    setup->options.validation = setup->validation;
    setup->options.initial = setup->initial;
    return BE_OK;
}

void release_ssi(ssi_setup *setup) {
    be_ssi_model_destroy(setup->initial);
    be_links_destroy(setup->validation);
    be_corpus_close(setup->corpus);
}
