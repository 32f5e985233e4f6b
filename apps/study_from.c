#include "studying.h"

#include <string.h>
#include <sys/stat.h>

static const option_spec OPTIONS[] = {
    {"from", "DIR", "A saved study; give several, or a list with commas, to merge them", OPERAND},
    PDF_OPTION,
    {0},
};

/* A file of a study stands for its folder. */
static be_status add_folders(const char *operand, text_list *folders) {
    struct stat facts;
    char one[PATH_MAX], folder[PATH_MAX];
    const char *separators = stat(operand, &facts) == 0 ? "" : ",";
    for (size_t length; *operand; operand += length + (operand[length] == ',')) {
        length = strcspn(operand, separators);
        format_text(one, sizeof one, "%.*s", (int)length, operand);
        bool is_file = stat(one, &facts) == 0 && S_ISREG(facts.st_mode);
        find_folder(one, folder);
        BE_TRY(add_to_list(folders, is_file ? folder : one));
    }
    return BE_OK;
}

typedef struct job {
    text_list folders;
    be_study *study;
} job;

static be_status merge(const invocation *call, job *self) {
    if (!get_text(call, "from"))
        return FAIL(BE_ERROR_ARGUMENT, "use 'study ssi', 'study glvq' or 'study --from DIR'");
    for (size_t i = 0; i < call->operand_count; i++)
        BE_TRY(add_folders(call->operands[i], &self->folders));
    if (!call->output && self->folders.count != 1)
        return FAIL(BE_ERROR_ARGUMENT, "-o is required, to merge studies");
    const char *folder = call->output ? call->output : self->folders.items[0];
    BE_TRY(be_study_create(&self->study));
    BE_TRY(be_study_set(self->study, "study", folder));
    if (get_text(call, "pdf"))
        BE_TRY(be_study_set(self->study, "pdf", NULL));
    BE_TRY(
        be_study_merge(self->study, (const char *const *)self->folders.items, self->folders.count));
    return print_study(call, self->study, folder);
}

static be_status run(invocation *call) {
    job self = {0};
    be_status status = merge(call, &self);
    be_study_destroy(self.study);
    clear_list(&self.folders);
    return status;
}

const command study_from_command = {
    .name = "study",
    .operands = "--from DIR...",
    .summary = "Draw a saved study's report again, or merge studies",
    .details = "Studies merge if they have the same data and baseline. 'besteffort study ssi' and "
               "'besteffort study glvq' run new ones.",
    .example = "besteffort study --from monday --from tuesday --pdf -o both",
    .most_operands = SIZE_MAX,
    .output = OPTIONAL_FOLDER,
    .output_help = "The folder to write to (default: the one study's own)",
    .options = {OPTIONS},
    .run = run,
};
