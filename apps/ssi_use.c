#include "ssi_use.h"

static be_status open_files(invocation *call, ssi_files *files) {
    BE_TRY(be_ssi_model_open(call->operands[0], &files->model));
    BE_TRY(be_corpus_open(call->operands[1], &files->corpus));
    BE_TRY(need_team(call));
    return be_ssi_index_create(files->model, files->corpus, call->team, &files->index);
}

be_status use_ssi_model(invocation *call, ssi_use_fn *use, void *user) {
    ssi_files files = {0};
    be_status status = open_files(call, &files);
    if (status == BE_OK)
        status = use(call, &files, user);
    be_ssi_index_destroy(files.index);
    be_corpus_close(files.corpus);
    be_ssi_model_destroy(files.model);
    return status;
}
