#include "print.h"

static be_status run(invocation *call) {
    char *facts;
    BE_TRY(call->operand_count == 0 ? be_info_machine(&facts)
                                    : be_info_file(call->operands[0], &facts));
    return print_facts(call, json_take(facts));
}

const command info_command = {
    .name = "info",
    .operands = "[FILE]",
    .summary = "Describe this machine, or a corpus, model or checkpoint",
    .details = "A file is verified against its checksums first. The environment variable "
               "BESTEFFORT_ISA forces one of the instruction sets that are listed.",
    .example = "besteffort info wiki.model",
    .most_operands = 1,
    .file_operands = 1,
    .run = run,
};
