#include "ssi/trainer.h"

#include "base/number.h"
#include "runtime/converge.h"
#include "ssi/basic.h"
#include "ssi/options.h"

#include <math.h>

static const double HELD_OUT_SHARE = 0.05;
/* The MAP has levelled off when an epoch gains less than this share of the largest gain. After few
 * steps that would too often be chance. */
static const double SMALL_GAIN = 0.2;
enum { FEWEST_STEPS = 256 };

static be_status divide_links(be_ssi_trainer *self, const be_corpus *corpus) {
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

static void judge_by_map(be_ssi_trainer *self, be_run *run, double map) {
    be_map_history *history = self->history;
    if (isnan(be_run_progress(run)->best_quality))
        history->first = history->best = map;
    history->gain = map - history->best;
    history->largest_gain = fmax(history->largest_gain, history->gain);
    history->best = fmax(history->best, map);
    be_run_judge(run, history->gain > 0);
}

static be_status evaluate(be_run *run, void *user, double *quality) {
    be_ssi_trainer *self = user;
    if (self->history || self->measures_map)
        BE_TRY(be_measure_map(&self->ranking, run, quality));
    if (self->history)
        judge_by_map(self, run, *quality);
    return self->measures_map ? BE_OK : be_validate(&self->validator, run, quality);
}

static bool has_levelled_off(const be_progress *progress, void *trainer) {
    const be_map_history *history = ((const be_ssi_trainer *)trainer)->history;
    return progress->best_epoch > 0 && progress->iterations >= FEWEST_STEPS &&
           history->gain < SMALL_GAIN * history->largest_gain;
}

bool be_ssi_trainer_follow_map(const be_ssi_trainer *trainer, const be_options *options,
                               be_algorithm *algorithm) {
    bool follows =
        trainer->options.variant == BE_SSI_FULL && !trainer->is_plain && isnan(options->target);
    if (follows && options->epochs == 0 && options->patience == 0)
        algorithm->converged = has_levelled_off;
    return follows;
}

be_status be_ssi_trainer_create(be_ssi_trainer *trainer, const be_corpus *corpus,
                                const be_ssi_options *options) {
    *trainer = (be_ssi_trainer){.corpus = corpus, .options = *options};
    be_container_release(corpus->file); /* Or the links' copy would come on top of all of it. */
    return divide_links(trainer, corpus);
}

void be_ssi_trainer_free_run(be_ssi_trainer *trainer) {
    be_validator_destroy(&trainer->validator);
    trainer->validator = (be_validator){0};
    be_ranking_destroy(&trainer->ranking);
    be_full_destroy(&trainer->full);
    be_ssi_task_destroy(&trainer->full.task);
}

void be_ssi_trainer_destroy(be_ssi_trainer *trainer) {
    be_ssi_trainer_free_run(trainer);
    be_links_destroy(trainer->links);
    be_links_destroy(trainer->own_validation);
}

be_status be_ssi_trainer_algorithm(be_ssi_trainer *trainer, const be_options *options,
                                   be_algorithm *algorithm) {
    be_ssi_trainer_free_run(trainer);
    BE_TRY(be_ssi_options_check(&trainer->options));
    if (!trainer->is_plain)
        BE_TRY(be_ssi_check_dropping(&trainer->options, options));
    be_full *full = trainer->options.variant == BE_SSI_FULL ? &trainer->full : NULL;
    be_ssi_task *task = &trainer->full.task;
    BE_TRY(be_ssi_task_create(task, trainer->corpus, trainer->links, &trainer->options));
    if (full)
        BE_TRY(be_full_create(full, trainer->is_plain));
    BE_TRY(be_validator_create(&trainer->validator, task, full, trainer->options.validation));
    trainer->ranking = (be_ranking){
        .task = task,
        .full = full,
        .embed = trainer->validator.embed,
        .held_out = trainer->options.validation,
        .most_queries = trainer->ranked_queries ? trainer->ranked_queries : BE_RANKED_QUERIES};
    be_ssi_describe_settings(trainer->corpus, &trainer->options, trainer->settings,
                             sizeof trainer->settings);
    size_t used = strlen(trainer->settings);
    if (full && !trainer->is_plain)
        be_format(trainer->settings + used, sizeof trainer->settings - used,
                  "\n" BE_RUN_SETTING "=%zu", full->grouping.run);
    *algorithm = full ? be_full_algorithm(full, options->mode, options->rate)
                      : be_basic_algorithm(task, options->rate);
    algorithm->evaluate = evaluate;
    algorithm->quality_name = trainer->measures_map ? "map" : "accuracy";
    algorithm->settings = trainer->settings;
    return BE_OK;
}
