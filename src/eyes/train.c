#include "eyes/model.h"

enum { DEFAULT_PROTOTYPES = 64, DEFAULT_EPOCHS = 10 };
/* A few people's eyes show little of how eyes vary, so the border is pushed well away from them. */
static const double CLASS_WEIGHTS[] = {[BE_OTHER] = 1, [BE_WANTED] = 8};
static const double STEEPNESS = 4;

typedef struct trainer {
    be_faces faces;
    be_eye_options options;
    be_team *team;
    be_samples *crops, *validation;
} trainer;

static be_status prepare(trainer *self, const be_options *options) {
    const be_eye_options *own = &self->options;
    if (own->prototypes > BE_EYE_MAX_PROTOTYPES || (own->prototypes > 0 && own->initial))
        return BE_FAIL(BE_ERROR_ARGUMENT, "--prototypes is at most %d, and does not go with --init",
                       BE_EYE_MAX_PROTOTYPES);
    for (size_t i = 0; i < own->negative_count; i++)
        if (own->negative_images ? !own->negative_images[i]
                                 : !own->negative_paths || !own->negative_paths[i])
            return BE_FAIL(BE_ERROR_ARGUMENT, "negative %zu: its image is NULL", i);
    BE_TRY(be_options_check(options));
    BE_TRY(be_team_create(options->backend, options->threads, &self->team));
    if (own->validation)
        BE_TRY(be_eyes_crop(own->validation, self->team, BE_DEFAULT_SEED, 0, 0, &self->validation));
    size_t counts[] = {[BE_OTHER] = own->other_crops, [BE_WANTED] = own->eye_crops};
    return be_draw_eye_crops(&self->faces, self->team, options->seed, counts, true, &self->crops);
}

static be_status train(trainer *self, const be_options *options, be_eye_model *model) {
    const be_eye_options *own = &self->options;
    BE_TRY(prepare(self, options));
    BE_TRY(be_train_face_stages(model, &self->faces, own, self->team, options));
    be_glvq_options glvq = {.size = sizeof glvq,
                            .class_weights = CLASS_WEIGHTS,
                            .steepness = STEEPNESS,
                            .standardize = BE_NO,
                            .validation = self->validation};
    if (own->initial)
        glvq.initial = own->initial->eyes.model;
    else
        glvq.prototypes = own->prototypes ? own->prototypes : DEFAULT_PROTOTYPES;
    be_glvq_model *classifier;
    BE_TRY(be_glvq_train(self->crops, &glvq, options, &classifier));
    be_scorer_set(&model->eyes, classifier);
    return BE_OK;
}

be_status be_eyes_train(const be_faces *faces, const be_eye_options *eye_options,
                        const be_options *options, be_eye_model **model) {
    trainer self = {0};
    BE_REQUIRE(model);
    *model = NULL;
    BE_TRY(be_faces_adopt(&self.faces, faces));
    BE_TRY(be_adopt_struct(&self.options, sizeof self.options, eye_options, "be_eye_options"));
    be_options own;
    be_options_init(&own, sizeof own);
    BE_TRY(be_adopt_struct(&own, sizeof own, options, "be_options"));
    own.epochs = own.epochs ? own.epochs : DEFAULT_EPOCHS;
    BE_TRY(BE_NEW(*model, 1));
    be_status status = train(&self, &own, *model);
    be_samples_destroy(self.crops);
    be_samples_destroy(self.validation);
    be_team_destroy(self.team);
    if (status != BE_OK) {
        be_eye_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
