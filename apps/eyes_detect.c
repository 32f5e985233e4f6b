#include "eyes.h"
#include "image_list.h"
#include "print.h"

#include <string.h>
#include <sys/stat.h>

static const option_spec OPTIONS[] = {
    {"draw", "DIR", "Write a PNG copy of each image here, with the eyes marked", SETTING},
    {0},
};

typedef struct finding {
    be_eye_pair *pairs;
    size_t count;
    double seconds;
    char *failure; /* Why the image could not be read. */
} finding;

typedef struct job {
    be_detect_options options;
    be_eye_model *model;
    be_team *inner_team; /* For one image, when there are too few to share out. */
    text_list paths, drawings;
    json_t *names_taken; /* An object that serves as a set. */
    finding *findings;
} job;

/* Images of one name, from different folders, get a number. */
static be_status name_drawing(job *self, const char *folder, const char *image) {
    const char *base = basename(image);
    int length = (int)strlen(base) - (has_ending(base, ".png") ? 4 : 0);
    char name[PATH_MAX], path[PATH_MAX];
    format_text(name, sizeof name, "%.*s.png", length, base);
    for (size_t copy = 2; json_object_get(self->names_taken, name); copy++)
        format_text(name, sizeof name, "%.*s-%zu.png", length, base, copy);
    json_object_set_new_nocheck(self->names_taken, name, json_true());
    if (snprintf(path, sizeof path, "%s%s%s", folder, has_ending(folder, "/") ? "" : "/", name) >=
        PATH_MAX)
        return FAIL(BE_ERROR_SYSTEM, "%s: cannot use the name: File name too long", name);
    struct stat facts;
    for (size_t i = 0; i < self->paths.count && stat(path, &facts) == 0; i++)
        if (be_path_same(self->paths.items[i], path))
            return FAIL(BE_ERROR_INPUT, "%s: is both an input and an output", path);
    return add_to_list(&self->drawings, path);
}

static be_status plan_drawings(job *self, const char *folder) {
    BE_TRY(be_path_make_folder(folder));
    for (size_t i = 0; i < self->paths.count; i++)
        BE_TRY(name_drawing(self, folder, self->paths.items[i]));
    return be_outfile_check(self->drawings.items[0]);
}

static be_status search_image(size_t index, size_t worker, void *user) {
    (void)worker;
    const job *self = user;
    finding *found = &self->findings[index];
    be_image *image, *drawn = NULL;
    if (be_image_read(self->paths.items[index], &image) != BE_OK)
        return (found->failure = strdup(be_last_error())) ? BE_OK : FAIL_MEMORY();
    double start = seconds_now();
    be_status status = be_eyes_detect(self->model, self->inner_team, image, &self->options,
                                      &found->pairs, &found->count);
    found->seconds = seconds_now() - start;
    if (status == BE_OK && self->drawings.count > 0)
        status = be_eyes_draw(image, found->pairs, found->count, &drawn);
    if (drawn)
        status = be_image_write_png(drawn, self->drawings.items[index]);
    be_image_destroy(drawn);
    be_image_destroy(image);
    return status;
}

static json_t *describe(const job *self) {
    json_t *images = json_array();
    double seconds = 0;
    for (size_t i = 0; i < self->paths.count; i++) {
        const finding *found = &self->findings[i];
        json_t *eyes = json_array();
        for (size_t eye = 0; eye < 2 * found->count; eye++) {
            const be_eye_pair *pair = &found->pairs[eye / 2];
            be_point place = eye % 2 ? pair->right : pair->left;
            json_array_append_new(
                eyes, json_pack("{sfsfsf}", "x", place.x, "y", place.y, "score", pair->score));
        }
        json_array_append_new(
            images, json_pack("{sososo*}", "file", json_text(self->paths.items[i]), "eyes", eyes,
                              "error", found->failure ? json_text(found->failure) : NULL));
        seconds += found->seconds;
    }
    return json_pack("{sosf}", "images", images, "compute_seconds", seconds);
}

static void print_rows(const invocation *call, const job *self) {
    if (results_are_on_a_terminal(call))
        fprintf(call->results, "file\tleft_x\tleft_y\tright_x\tright_y\tscore\n");
    for (size_t i = 0; i < self->paths.count; i++) {
        const finding *found = &self->findings[i];
        for (size_t p = 0; p < found->count; p++) {
            be_eye_pair pair = found->pairs[p];
            print_clean(call->results, self->paths.items[i]);
            fprintf(call->results, "\t%.1f\t%.1f\t%.1f\t%.1f\t%.3f\n", pair.left.x, pair.left.y,
                    pair.right.x, pair.right.y, pair.score);
        }
    }
}

/* Names only the options that have further to go. */
static void note_empty_images(const job *self) {
    size_t empty = 0;
    for (size_t i = 0; i < self->paths.count; i++)
        empty += self->findings[i].count == 0 && !self->findings[i].failure;
    if (empty == 0)
        return;
    const be_detect_options *now = &self->options;
    double least = now->least_distance > 0 ? now->least_distance : BE_EYE_DEFAULT_DISTANCE;
    char smaller[64] = "", larger[64] = "", tilted[64] = "";
    if (least > BE_EYE_LEAST_DISTANCE)
        format_text(smaller, sizeof smaller, ", a --min-distance under %g", least);
    if (now->most_distance > 0)
        format_text(larger, sizeof larger, ", a --max-distance over %g", now->most_distance);
    if (now->most_tilt < BE_EYE_MAX_TILT)
        format_text(tilted, sizeof tilted, ", a --max-tilt over %g", fmax(now->most_tilt, 0));
    note("found no eyes in %zu of %zu image%s; to look further, try a --threshold under %g%s%s%s",
         empty, self->paths.count, PLURAL(self->paths.count), now->threshold, smaller, larger,
         tilted);
}

/* One bad image must not lose the results of the others. */
static be_status report(invocation *call, const job *self) {
    size_t failures = 0;
    for (size_t i = 0; i < self->paths.count; i++) {
        if (self->findings[i].failure && self->paths.count == 1)
            return FAIL(BE_ERROR_INPUT, "%s", self->findings[i].failure);
        if (self->findings[i].failure)
            note("%s", self->findings[i].failure);
        failures += self->findings[i].failure != NULL;
    }
    if (call->json)
        BE_TRY(print_facts(call, describe(self)));
    else
        print_rows(call, self);
    note_empty_images(self);
    if (failures == 0)
        return BE_OK;
    BE_TRY(finish_results(call));
    return FAIL(BE_ERROR_INPUT, "%zu of the %zu images could not be read", failures,
                self->paths.count);
}

static be_status detect(invocation *call, job *self) {
    BE_TRY(get_detect_options(call, &self->options));
    BE_TRY(be_eye_model_open(call->operands[0], &self->model));
    BE_TRY(list_images(call, 1, &self->paths));
    if (get_text(call, "draw"))
        BE_TRY(plan_drawings(self, get_text(call, "draw")));
    BE_TRY(NEW(self->findings, self->paths.count));
    BE_TRY(need_team(call));
    self->inner_team = self->paths.count < be_team_size(call->team) ? call->team : NULL;
    BE_TRY(be_parallel_for(self->inner_team ? NULL : call->team, self->paths.count, search_image,
                           self));
    return report(call, self);
}

static be_status run(invocation *call) {
    job self = {.names_taken = json_object()};
    be_status status = detect(call, &self);
    for (size_t i = 0; self.findings && i < self.paths.count; i++) {
        be_eye_pairs_destroy(self.findings[i].pairs);
        free(self.findings[i].failure);
    }
    free(self.findings);
    json_decref(self.names_taken);
    clear_list(&self.drawings);
    clear_list(&self.paths);
    be_eye_model_destroy(self.model);
    return status;
}

const command eyes_detect_command = {
    .name = "eyes detect",
    .operands = "MODEL IMAGE...",
    .summary = "Find pairs of eyes in photographs",
    .details = "Each line has a file, a left and a right eye's x and y, and a score; an image's "
               "most plausible pair comes first. A folder stands for the images in it.",
    .example = "besteffort eyes detect eyes.model photo.jpg --draw marked",
    .fewest_operands = 2,
    .most_operands = SIZE_MAX,
    .file_operands = 1,
    .options = {DETECT_OPTIONS, OPTIONS},
    .run = run,
};
