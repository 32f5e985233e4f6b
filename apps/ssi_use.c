#include "ssi_use.h"

static be_status open_files(invocation *call, ssi_needs needs, ssi_files *files) {
    const char *index = get_text(call, "index");
    BE_TRY(need_team(call));
    BE_TRY(be_ssi_model_open(call->operands[0], &files->model));
    if (!index && needs.variant != BE_SSI_DEFAULT)
        BE_TRY(be_ssi_model_narrow(files->model, needs.variant));
    BE_TRY((index && !needs.documents ? be_corpus_open_outline : be_corpus_open)(call->operands[1],
                                                                                 &files->corpus));
    return index ? be_ssi_index_open(index, files->model, files->corpus, &files->index)
                 : be_ssi_index_create(files->model, files->corpus, call->team, &files->index);
}

be_status use_ssi_model(invocation *call, ssi_needs needs, ssi_use_fn *use, void *user) {
    ssi_files files = {0};
    be_status status = open_files(call, needs, &files);
    if (status == BE_OK)
        status = use(call, &files, user);
    be_ssi_index_destroy(files.index);
    be_corpus_close(files.corpus);
    be_ssi_model_destroy(files.model);
    return status;
}

const char *title_or_id(const be_corpus *corpus, size_t document) {
    const char *title = be_corpus_title(corpus, document);
    return title[0] ? title : be_corpus_id(corpus, document);
}
