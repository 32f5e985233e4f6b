#include "print.h"

#include <stdio.h>
#include <unistd.h>

static const option_spec OPTIONS[] = {
    {"links", "FILE", "Related documents: two titles or ids on each line, or a MediaWiki dump",
     INPUT_FILE},
    LINK_BASE_OPTION,
    {"allow-truncated", NULL, "Keep what a dump holds before it breaks off", SETTING},
    {"vocabulary", "N",
     "Keep the N words that most documents have (default: 30000, or all of a matrix)", SETTING},
    {"vocabulary-from", "CORPUS",
     "Use that corpus's language, words and IDF, so that its models apply", INPUT_FILE},
    {"language", "NAME",
     "Whose stems and stop words to use, as a name or a code, or none (default: a dump's own, "
     "or else English; none for a matrix)",
     SETTING},
    {"id-key", "KEY", "The key or column of the id (default: _id or id)", SETTING},
    {"title-key", "KEY", "The key or column of the title (default: title or name)", SETTING},
    {"text-key", "KEY", "The key or column of the text (default: text, contents, content or body)",
     SETTING},
    {"words", "FILE", "A matrix's columns: a word on each line, or gensim's word list", INPUT_FILE},
    {"titles", "FILE", "A matrix's rows: a title on each line", INPUT_FILE},
    {"ids", "FILE", "A matrix's rows: an id on each line", INPUT_FILE},
    {"column-base", "0|1", "SVMlight's first index (default: 1, unless a 0 occurs)", SETTING},
    {0},
};

typedef struct meter {
    double started, next_at;
} meter;

static void show_documents(size_t documents, void *user) {
    meter *self = user;
    double now = seconds_now();
    if (now < self->next_at)
        return;
    char line[96];
    format_text(line, sizeof line, "read %zu documents, %.0f a second", documents,
                (double)documents / (now - self->started));
    bool on_terminal = isatty(STDERR_FILENO);
    self->next_at = now + (on_terminal ? 0.1 : now - self->started);
    if (on_terminal)
        print_status(line);
    else
        fprintf(stderr, "%s\n", line);
}

static be_status summarize(const invocation *call) {
    be_corpus *corpus;
    BE_TRY(be_corpus_open_outline(call->output, &corpus));
    json_t *facts = json_pack(
        "{sIsIsIsIss}", "articles", (json_int_t)be_corpus_articles(corpus), "documents",
        (json_int_t)be_corpus_documents(corpus), "words", (json_int_t)be_corpus_words(corpus),
        "links", (json_int_t)be_corpus_link_count(corpus), "language", be_corpus_language(corpus));
    be_corpus_close(corpus);
    return print_facts(call, facts);
}

static be_status run(invocation *call) {
    meter progress = {seconds_now(), seconds_now() + 1};
    be_corpus_recipe recipe = {
        .size = sizeof recipe,
        .inputs = call->operands,
        .input_count = call->operand_count,
        .links = get_text(call, "links"),
        .allows_truncation = get_text(call, "allow-truncated") != NULL,
        .title_key = get_text(call, "title-key"),
        .text_key = get_text(call, "text-key"),
        .words = get_text(call, "words"),
        .titles = get_text(call, "titles"),
        .on_progress = call->quiet ? NULL : show_documents,
        .progress_user = &progress,
        .language = get_text(call, "language"),
        .id_key = get_text(call, "id-key"),
        .ids = get_text(call, "ids"),
    };
    BE_TRY(get_numbering(call, "link-base", &recipe.link_numbering));
    BE_TRY(get_numbering(call, "column-base", &recipe.column_numbering));
    BE_TRY(get_count(call, "vocabulary", 1, INT32_MAX, &recipe.vocabulary_size));
    if (recipe.link_numbering != BE_UNNUMBERED && !recipe.links)
        return FAIL(BE_ERROR_ARGUMENT, "--link-base applies to --links");
    if (be_outfile_kind_of(call->output) != BE_OUTFILE_ORDINARY)
        return FAIL(BE_ERROR_INPUT, "%s: a corpus must be an ordinary file", call->output);
    BE_TRY(need_team(call));
    be_corpus *lender = NULL;
    if (get_text(call, "vocabulary-from"))
        BE_TRY(be_corpus_open(get_text(call, "vocabulary-from"), &lender));
    recipe.vocabulary_from = lender;
    be_status status = be_corpus_build(&recipe, call->team, call->output);
    print_status("");
    be_corpus_close(lender);
    return status == BE_OK ? summarize(call) : status;
}

const command corpus_build_command = {
    .name = "corpus build",
    .operands = "INPUT...",
    .summary = "Turn documents, or their TF-IDF vectors, into a corpus",
    .details = "An input is a MediaWiki XML dump, which brings its own links, or the output of "
               "wikiextractor, CirrusSearch or segment_wiki; text or HTML files, or a folder, tar, "
               "zip or 7z of them; JSON Lines, such as BEIR's corpus.jsonl; a table with a column "
               "'text'; or a single Matrix Market or SVMlight file. It may be compressed, and - is "
               "standard input. A file's name is its title.",
    .example = "besteffort corpus build articles.tar.xz --links links.tsv -o wiki.corpus",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .file_operands = SIZE_MAX,
    .output = PRODUCT_FILE,
    .output_help = "The corpus to write",
    .options = {OPTIONS},
    .run = run,
};
