/* libFuzzer's entry to the parsers that we wrote. BESTEFFORT_FUZZ names one of them. Beside what
 * the sanitizers see, a failure must have a message, and what is accepted must be fit for use. */
#include "base/hash.h"
#include "compare/hyphens.h"
#include "corpus/corpus.h"
#include "corpus/lead.h"
#include "corpus/name_list.h"
#include "corpus/wiki/dump.h"
#include "corpus/wiki/entities.h"
#include "corpus/wiki/markup.h"
#include "corpus/word_list.h"
#include "image/image.h"
#include "image/raster.h"
#include "image/tiff_bands.h"
#include "store/container.h"
#include "stream/array.h"
#include "table/sparse.h"

#include <besteffort/besteffort.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TINY BE_RELEASED_FOLDER "/0.1.0/"
#define TYPED BE_RELEASED_FOLDER "/0.2.0/"

static char path[64];
static be_corpus *tiny_corpus, *stemmed_corpus;
static be_ssi_model *tiny_model;
static struct {
    be_corpus *corpus;
    be_ssi_model *model;
} second_format;

static void require(bool holds) {
    if (!holds)
        abort();
}

static bool works(be_status status) {
    require(status == BE_OK || be_last_error()[0] != '\0');
    be_clear_error();
    return status == BE_OK;
}

static void set_file(const void *bytes, size_t size) {
    static int file = -1;
    if (file < 0)
        snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
    require(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
}

static be_samples *read_checked(const be_samples_recipe *recipe) {
    be_samples *samples;
    if (!works(be_samples_read(recipe, &samples)))
        return NULL;
    for (size_t i = 0; i < be_min(samples->count * samples->features, 10000); i++)
        require(isfinite(samples->values[i]));
    for (size_t i = 0; samples->labels && i < samples->count; i++)
        require(samples->labels[i] < samples->classes);
    return samples;
}

static void read_samples(const be_samples *like, const char *labels) {
    be_samples_recipe recipe = {
        .size = sizeof recipe, .path = path, .like = like, .labels = labels};
    be_samples_destroy(read_checked(&recipe));
    recipe.unlabelled = true;
    be_samples_destroy(read_checked(&recipe));
}

static void read_as_numbers(const char *file, const be_collection *collection) {
    be_rerank_input *input;
    be_reranking *result = NULL;
    be_samples_recipe recipe = {.size = sizeof recipe, .path = file};
    be_rerank_options options = {.size = sizeof options, .iterations = 1};
    if (works(be_rerank_input_read(&recipe, BE_INPUT_AUTO, collection, NULL, &input)) &&
        input->items < 50)
        works(be_rerank((const be_rerank_input *[]){input}, 1, &options, NULL, &result));
    be_reranking_destroy(result);
    be_rerank_input_destroy(input);
}

static void fuzz_table(be_bytes input) {
    const be_samples like = {.size = sizeof like,
                             .features = 2,
                             .feature_names = (const char *const[]){"a", "b"},
                             .classes = 2,
                             .class_names = (const char *const[]){"1", "x"}};
    be_collection *collection;
    be_links *links;
    be_faces *faces;
    be_dataset *dataset;
    read_samples(NULL, NULL);
    read_samples(&like, NULL);
    read_as_numbers(path, NULL);
    works(be_collection_read(input.size % 2 ? path : NULL, path, &collection));
    be_collection_destroy(collection);
    works(be_links_read(tiny_corpus, path, input.size % 4 ? BE_UNNUMBERED : BE_FROM_ONE, &links));
    be_links_destroy(links);
    works(be_links_read(stemmed_corpus, path, BE_UNNUMBERED, &links));
    be_links_destroy(links);
    works(be_faces_read(TINY, path, &faces));
    be_faces_destroy(faces);
    works(be_dataset_read(path, &dataset));
    be_dataset_destroy(dataset);
    be_ratings *ratings;
    works(be_ratings_read(path, &ratings));
    be_ratings_destroy(ratings);
    be_sentences *sentences;
    works(be_sentences_read(path, 1 + input.size % 2, &sentences));
    be_sentences_destroy(sentences);
    be_judgements *judgements;
    works(be_judgements_read(stemmed_corpus, path, path, &judgements));
    be_judgements_destroy(judgements);
}

/* Form feeds cut the input into files that are read against each other. */
static void cut_into_files(be_bytes input, char paths[3][64]) {
    static int files[3];
    for (size_t i = 0; i < 3; i++) {
        if (files[i] == 0)
            files[i] = memfd_create("part", 0);
        snprintf(paths[i], sizeof paths[i], "/proc/self/fd/%d", files[i]);
        const unsigned char *end = memchr(input.data, '\f', input.size);
        size_t size = end ? (size_t)(end - input.data) : input.size;
        require(ftruncate(files[i], 0) == 0 &&
                pwrite(files[i], input.data, size, 0) == (ssize_t)size);
        if (end)
            input = (be_bytes){end + 1, input.size - size - 1};
    }
}

/* A training table, another like it, and a file of labels. */
static void fuzz_samples(be_bytes input) {
    char paths[3][64];
    cut_into_files(input, paths);
    const be_samples_recipe recipes[] = {{.path = paths[0]},
                                         {.path = paths[0], .labels = paths[2]},
                                         {.path = paths[0],
                                          .label_column = "1",
                                          .categorical_columns = "2-",
                                          .missing = "-1,x",
                                          .decimal_mark = ','}};
    for (size_t i = 0; i < BE_COUNT(recipes); i++) {
        be_samples_recipe recipe = recipes[i];
        recipe.size = sizeof recipe;
        be_samples *training = read_checked(&recipe);
        if (!training)
            continue;
        recipe = (be_samples_recipe){sizeof recipe, paths[1], recipe.labels, .like = training};
        be_samples_destroy(read_checked(&recipe));
        recipe.unlabelled = true;
        recipe.kept_columns = input.size % 2 ? "1" : NULL;
        be_samples_destroy(read_checked(&recipe));
        be_samples_destroy(training);
    }
}

/* A matrix, vectors or ranked lists, with names and classes. */
static void fuzz_items(be_bytes input) {
    char paths[3][64];
    cut_into_files(input, paths);
    const char *const sources[][2] = {{paths[1], paths[2]}, {paths[1], NULL}, {NULL, paths[2]}};
    for (size_t i = 0; i < BE_COUNT(sources); i++) {
        be_collection *collection;
        if (works(be_collection_read(sources[i][0], sources[i][1], &collection)))
            read_as_numbers(paths[0], collection);
        be_collection_destroy(collection);
    }
}

static void fuzz_array(be_bytes input) {
    if (!be_is_array(input))
        return;
    read_samples(NULL, path);
    read_as_numbers(path, NULL);
    be_raster raster = {0};
    works(be_raster_open(&raster, NULL, path, 0, NAN));
    be_raster_close(&raster);
}

static void build(be_corpus_recipe recipe) {
    static char output[64];
    snprintf(output, sizeof output, "%s/fuzz-%d", access("/dev/shm", W_OK) ? "." : "/dev/shm",
             getpid());
    recipe.size = sizeof recipe;
    be_corpus *corpus = NULL;
    if (works(be_corpus_build(&recipe, NULL, output)))
        require(be_corpus_open(output, &corpus) == BE_OK);
    be_corpus_close(corpus);
    unlink(output);
}

static void fuzz_matrix(be_bytes input) {
    if (be_is_matrix_market(input) || be_is_svmlight(input))
        build((be_corpus_recipe){.inputs = (const char *[]){path}, .input_count = 1});
}

/* Dumps, JSON Lines, tables, HTML and wikiextractor's output; and the lists for a matrix. */
static void fuzz_documents(be_bytes input) {
    build((be_corpus_recipe){.inputs = (const char *[]){path, path},
                             .input_count = input.size % 8 ? 1 : 2,
                             .allows_truncation = input.size % 2});
    be_word_list words = {0};
    if (works(be_read_word_list(path, &words)))
        be_word_list_fit(&words, path, 2, input.size % 2);
    be_word_list_free(&words);
    be_strings names = {0};
    if (works(be_read_name_list(path, (be_names)(input.size % 3), 2, &names)))
        require(names.count == 2);
    be_strings_free(&names);
}

static void fuzz_pnm(be_bytes input) {
    be_image *image, *copy = NULL;
    if (input.size == 0 || input.data[0] != 'P')
        return;
    if (works(be_image_read(path, &image)))
        require(be_image_to_rgb(image, &copy) == BE_OK);
    be_image_destroy(copy);
    be_image_destroy(image);
}

/* A few bytes of TIFF can claim gigabytes of absent tiles, so large pictures are only opened. */
static void fuzz_tiff(be_bytes input) {
    enum { MOST_PIXELS = 1 << 16 };
    static float values[MOST_PIXELS];
    bool is_small = be_is_tiff(input);
    for (size_t band = 0; is_small && band < 3; band++) {
        be_tiff_bands *bands = NULL;
        is_small = works(be_tiff_bands_open(path, input, &bands)) &&
                   (size_t)bands->picture.width * bands->picture.height <= MOST_PIXELS &&
                   bands->picture.samples <= 16 &&
                   be_max(bands->picture.piece_size, bands->mask.piece_size) <= 16UL * MOST_PIXELS;
        be_tiff_bands_close(bands);
        be_raster raster = {0};
        bool reads = is_small && works(be_raster_open(&raster, NULL, path, band, NAN));
        for (size_t row = 0; reads && row < raster.height; row++) {
            reads = works(be_raster_read(&raster, row, values));
            require(!reads || !isinf(values[row % raster.width]));
        }
        be_raster_close(&raster);
    }
    be_image *image = NULL;
    if (is_small)
        works(be_image_read(path, &image));
    be_image_destroy(image);
}

static void fuzz_exif(be_bytes input) {
    be_image image = {0};
    require(be_image_allocate(&image, 3, 2, 1, BE_DEPTH_8) == BE_OK);
    memset(image.pixels, 0, 6);
    require(be_image_orient(&image, be_exif_orientation(input)) == BE_OK &&
            image.width * image.height == 6);
    free(image.pixels);
}

static void fuzz_hyphens(be_bytes input) {
    be_buffer joined = {0};
    if (works(be_join_broken_words((be_text){(const char *)input.data, input.size}, &joined)))
        require(joined.size == input.size ||
                (joined.size < input.size && memchr(input.data, '\n', input.size)));
    be_buffer_free(&joined);
}

static be_status take_tokens(const be_token *tokens, size_t count, void *user) {
    (void)user;
    for (size_t i = 0; i < count; i++)
        require(be_token_text(&tokens[i])[0] != '\0');
    return BE_OK;
}

static void analyze(const be_corpus *corpus, be_text text) {
    be_analyzer analyzer = {0};
    works(be_analyze(be_corpus_dictionary(corpus), text, &analyzer));
    for (size_t i = 0; i < analyzer.count; i++)
        require(analyzer.words[i].start + analyzer.words[i].length <= text.length);
    be_analyzer_free(&analyzer);
}

static void fuzz_markup(be_bytes input) {
    be_buffer plain = {0}, prose = {0};
    require(be_markup_uncomment((be_text){(const char *)input.data, input.size}, &plain) == BE_OK);
    be_text text = {plain.data, plain.size}, rest = text, target;
    while (be_markup_next_link(&rest, &target))
        require(be_decode_entities(target, &prose) == BE_OK && prose.size <= target.length);
    be_wiki_site site = {.category = "kategorie"};
    be_site_set_language(&site, be_text_of(input.size % 4 ? "zh" : "en"));
    require(be_markup_strip(text, &site, &prose) == BE_OK && prose.size <= input.size);
    for (be_folding folding = BE_FOLD_PLAIN; folding <= BE_FOLD_TURKIC; folding++)
        works(be_tokenize(folding, prose.data, prose.size, take_tokens, NULL));
    analyze(stemmed_corpus, (be_text){prose.data, prose.size});
    require(be_make_lead((be_text){prose.data, prose.size}, &plain) == BE_OK &&
            strlen(plain.data) == plain.size);
    be_buffer_free(&plain);
    be_buffer_free(&prose);
    be_links *links = NULL;
    if (be_is_dump(input) || be_bytes_start_with(input, "BZh", 3))
        works(be_links_read(tiny_corpus, path, BE_UNNUMBERED, &links));
    be_links_destroy(links);
}

/* Or else the checksums would turn nearly every input away at the door. */
static void mend_checksums(unsigned char *bytes, size_t size) {
    be_container_footer *footer = (void *)(bytes + size - sizeof *footer);
    size_t room = size - sizeof *footer - sizeof(be_container_header);
    if (footer->sections > room / sizeof(be_section_entry))
        return;
    be_section_entry *entries = (be_section_entry *)footer - footer->sections;
    for (be_section_entry *entry = entries; entry < entries + footer->sections; entry++) {
        size_t padded = be_round_up(entry->size, BE_SECTION_ALIGNMENT);
        if (be_plus(entry->offset, padded) <= size)
            entry->checksum = XXH3_64bits(bytes + entry->offset, padded);
    }
    footer->checksum = be_directory_checksum((void *)bytes, entries, footer->sections);
}

static void search(const be_ssi_model *model, const be_corpus *corpus, const char *index_path) {
    be_ssi_index *index;
    be_ssi_hit hits[6];
    if (works(index_path ? be_ssi_index_open(index_path, model, corpus, &index)
                         : be_ssi_index_create(model, corpus, NULL, &index)))
        works(be_ssi_search(index, NULL, (be_ssi_query[]){{.text = "lava 1883 tide"}, {0}}, 2, 3,
                            hits));
    be_ssi_index_destroy(index);
}

static void train(const be_corpus *corpus, const char *checkpoint) {
    be_ssi_options ssi;
    be_options options;
    be_ssi_model *model;
    be_ssi_options_init(&ssi, sizeof ssi);
    be_options_init(&options, sizeof options);
    ssi.dimensions = 8;
    options.threads = 1;
    options.epochs = options.drop_settled = 2;
    options.resume = (options.checkpoint = checkpoint) != NULL;
    works(be_ssi_train(corpus, &ssi, &options, &model));
    be_ssi_model_destroy(model);
}

static void read_terms(const be_corpus *corpus) {
    be_buffer storage = {0};
    for (size_t document = 0; document < corpus->documents; document++) {
        be_term_counts counts = {0};
        const char *lead;
        works(be_corpus_count_terms(corpus, document, &storage, &counts));
        for (size_t i = 0; i < counts.count; i++)
            require(counts.terms[i] < be_corpus_term_count(corpus) &&
                    be_corpus_spelling(corpus, counts.terms[i]));
        works(be_corpus_text_terms(corpus, document, &storage));
        works(be_corpus_title_terms(corpus, document, &storage));
        works(be_corpus_lead(corpus, document, &lead));
        analyze(corpus, be_text_of(be_corpus_id(corpus, document)));
    }
    be_buffer_free(&storage);
}

static void use_stored_file(be_kind kind) {
    be_corpus *corpus = NULL;
    be_ssi_model *model = NULL;
    be_glvq_model *classifier = NULL;
    be_evaluation *evaluation = NULL;
    be_eye_model *detector = NULL;
    if (kind == BE_KIND_CORPUS && works(be_corpus_open(path, &corpus))) {
        read_terms(corpus);
        search(tiny_model, corpus, NULL);
        search(second_format.model, corpus, NULL);
        train(corpus, NULL);
    } else if (kind == BE_KIND_SSI_MODEL && works(be_ssi_model_open(path, &model))) {
        search(model, tiny_corpus, NULL);
        search(model, second_format.corpus, NULL);
    } else if (kind == BE_KIND_SSI_INDEX) {
        search(tiny_model, tiny_corpus, path);
        search(second_format.model, second_format.corpus, path);
    } else if (kind == BE_KIND_CHECKPOINT) {
        train(tiny_corpus, path);
        train(second_format.corpus, path);
    } else if (kind == BE_KIND_GLVQ_MODEL && works(be_glvq_model_open(path, &classifier))) {
        works(
            be_glvq_evaluate(classifier, NULL, be_glvq_model_prototypes(classifier), &evaluation));
    } else if (kind == BE_KIND_EYE_MODEL) {
        works(be_eye_model_open(path, &detector));
    }
    be_corpus_close(corpus);
    be_ssi_model_destroy(model);
    be_evaluation_destroy(evaluation);
    be_glvq_model_destroy(classifier);
    be_eye_model_destroy(detector);
}

static void fuzz_stored(be_bytes input) {
    unsigned char *copy = be_allocate(input.size, 1);
    memcpy(copy, input.data, input.size);
    if (input.size % 8 == 0 &&
        input.size >= sizeof(be_container_header) + sizeof(be_container_footer))
        mend_checksums(copy, input.size);
    set_file(copy, input.size);
    free(copy);
    be_container *file;
    if (works(be_container_open(path, BE_KIND_ANY, &file)))
        use_stored_file(file->kind);
    be_container_close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *name;
        void (*run)(be_bytes input);
    } PARSERS[] = {{"stored", fuzz_stored},      {"table", fuzz_table},     {"npy", fuzz_array},
                   {"samples", fuzz_samples},    {"items", fuzz_items},     {"idx", fuzz_array},
                   {"matrix", fuzz_matrix},      {"pnm", fuzz_pnm},         {"tiff", fuzz_tiff},
                   {"exif", fuzz_exif},          {"hyphens", fuzz_hyphens}, {"markup", fuzz_markup},
                   {"documents", fuzz_documents}};
    const char *name = getenv("BESTEFFORT_FUZZ");
    if (!tiny_corpus)
        require(be_corpus_open(TINY "tiny.corpus", &tiny_corpus) == BE_OK &&
                be_ssi_model_open(TINY "full.model", &tiny_model) == BE_OK &&
                be_corpus_open(TYPED "tiny.corpus", &second_format.corpus) == BE_OK &&
                be_ssi_model_open(TYPED "full.model", &second_format.model) == BE_OK);
    if (!stemmed_corpus)
        require(be_corpus_create(
                    &(be_corpus_arrays){.size = sizeof(be_corpus_arrays),
                                        .documents = 3,
                                        .ids = (const char *[]){"1", "#2", "Lava"},
                                        .titles = (const char *[]){"Lava", "", "1"},
                                        .texts = (const char *[]){"the flows", "tides", "comets"}},
                    NULL, &stemmed_corpus) == BE_OK);
    set_file(data, size);
    for (size_t i = 0; name && i < BE_COUNT(PARSERS); i++) {
        if (strcmp(name, PARSERS[i].name) == 0) {
            PARSERS[i].run((be_bytes){data, size});
            return 0;
        }
    }
    abort();
}
