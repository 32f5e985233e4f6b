/* Trains the stages that find faces: first on random crops, then on their own mistakes. */
#include "eyes/clutter.h"
#include "eyes/model.h"

enum {
    FACE_CROPS = 6000,
    OTHER_CROPS = 3000,
    CLUTTER_CROPS = 40, /* From each picture of it. */
    CLUTTER_PICTURES = 48,
    MINING_ROUNDS = 3,
    MINED_IMAGES = 200,
    MISTAKES_AN_IMAGE = 24,
    MISTAKES_A_PICTURE = 72,
    MISTAKES_IN_NEGATIVES = 4000, /* In a round, shared among them. */
    REPEATS_IN_NEGATIVES = 48,    /* One crop among thousands would change nothing. */
    PROTOTYPES = 32,
    EPOCHS = 8
};
/* A window whose eyes would be further out than this is not of that face. */
static const double WRONG_POSE = 0.35;
static const double NEAR_MISTAKE = -0.15, FALSE_ALARM = -0.05, SCREEN_DEVIATIONS = 4;
static const double LEAST_IN_CLUTTER = 28; /* Pixels between the eyes of its false faces. */
/* A few people's faces show little of how faces vary, so the border is pushed away from them. */
static const double FACE_WEIGHT = 3;

typedef struct trainer {
    be_eye_model *model;
    const be_faces *faces;
    const be_eye_options *eye_options;
    be_team *team;
    be_options options;
    uint64_t seed;
    size_t round;
    be_crop_batch *batches; /* One for each image, picture of clutter or negative. */
    be_owned_samples *crops;
} trainer;

static bool is_of_a_face(const be_visit *visit, be_pose pose) {
    for (size_t i = 0; i < visit->count; i++)
        if (be_pair_error(&visit->faces[i], be_pose_eye(pose, -1), be_pose_eye(pose, 1)) <
            WRONG_POSE)
            return true;
    return false;
}

static be_status add_crop(be_crop_batch *batch, uint32_t label, const be_pyramid *pyramid,
                          be_frame frame, be_random *random) {
    if (be_random_below(random, 2))
        frame = be_frame_mirror(frame);
    float noise = be_degrade(&frame, random);
    frame.blur &= be_random_below(random, 3) == 0; /* A face's window is coarse already. */
    return be_crop_batch_add(batch, label, pyramid, &frame, noise, random);
}

static be_pose jitter(be_pose pose, double shift, double scale, double angle, be_random *random) {
    double across = be_random_within(random, shift);
    be_point centre = be_pose_point(pose, across, BE_FACE_DROP + be_random_within(random, shift));
    pose.distance *= exp(be_random_within(random, scale));
    pose.angle += be_random_within(random, angle);
    return be_pose_around(centre, pose.distance, pose.angle);
}

/* Other people's faces are longer or shorter, tilted and turned. */
static be_frame augment_face(be_pose pose, be_random *random) {
    double tilt = be_random_below(random, 2) ? 0.3 : 0.1;
    be_frame frame = be_pose_face_frame(jitter(pose, 0.06, 0.1, tilt, random));
    double length = exp(be_random_within(random, 0.1));
    double shear = be_random_within(random, 0.1);
    frame.down = (be_point){length * frame.down.x + shear * frame.across.x,
                            length * frame.down.y + shear * frame.across.y};
    frame.turn_radius = BE_FACE_SCALE / 2;
    frame.turn = be_random_within(random, 0.12 * BE_FACE_SCALE);
    return frame;
}

static be_status crop_image(const be_visit *visit, void *user) {
    const trainer *self = user;
    be_crop_batch *batch = &self->batches[visit->image];
    for (size_t face = 0; face < visit->count; face++) {
        size_t number = visit->first_face + face, count = self->faces->count;
        be_pose pose = be_pose_of(visit->faces[face].left, visit->faces[face].right);
        be_random random = be_random_stream(self->seed, number);
        for (size_t i = be_share(FACE_CROPS, number, count); i > 0; i--)
            BE_TRY(
                add_crop(batch, BE_WANTED, visit->pyramid, augment_face(pose, &random), &random));
        for (size_t i = be_share(OTHER_CROPS, number, count); i > 0; i--) {
            be_pose wrong = jitter(pose, i % 2 ? 0.7 : 1.8, 0.8, i % 4 ? 0.2 : M_PI, &random);
            if (!is_of_a_face(visit, wrong))
                BE_TRY(
                    add_crop(batch, BE_OTHER, visit->pyramid, be_pose_face_frame(wrong), &random));
        }
    }
    return BE_OK;
}

/* Adds up to `most` crops of the worst mistakes. One that would be reported, or nearly, gives
 * `repeats` of them, each a little moved. */
static be_status add_hard_negatives(const trainer *self, const be_visit *visit,
                                    double least_distance, size_t most, size_t repeats,
                                    be_crop_batch *batch) {
    be_buffer candidates = {0};
    be_face_search range = {least_distance, INFINITY, BE_EYE_DEFAULT_TILT, NEAR_MISTAKE};
    be_status status = be_find_faces(self->model, NULL, visit->pyramid, &range, &candidates);
    const be_face_window *found = candidates.data;
    size_t count = candidates.size / sizeof *found;
    be_random random = be_random_stream(self->seed + self->round, visit->image);
    for (size_t i = 0, taken = 0; status == BE_OK && i < count && taken < most; i++) {
        if (is_of_a_face(visit, found[i].pose))
            continue;
        size_t copies =
            be_window_worth(&found[i]) > FALSE_ALARM ? be_min(repeats, most - taken) : 1;
        for (size_t copy = 0; status == BE_OK && copy < copies; copy++) {
            be_pose pose =
                copy > 0 ? jitter(found[i].pose, 0.06, 0.1, 0.1, &random) : found[i].pose;
            be_frame frame = be_pose_face_frame(pose);
            if (taken++ % 2)
                frame = be_frame_mirror(frame);
            status = be_crop_batch_add(batch, BE_OTHER, visit->pyramid, &frame, 0, NULL);
        }
    }
    be_buffer_free(&candidates);
    return status;
}

static be_status mine_image(const be_visit *visit, void *user) {
    const trainer *self = user;
    /* A large photograph's finest levels would take most of the time. */
    double least =
        be_distance(visit->faces->left, visit->faces->right) / (3.0 - 0.15 * (double)self->round);
    return add_hard_negatives(self, visit, least, MISTAKES_AN_IMAGE, 1,
                              &self->batches[visit->image]);
}

static bool is_interrupted(const trainer *self) {
    return self->options.interrupt && __atomic_load_n(self->options.interrupt, __ATOMIC_RELAXED);
}

static size_t negatives_a_round(const trainer *self) {
    return self->round > 0 ? be_min(self->eye_options->negative_count, MINED_IMAGES) : 0;
}

/* Of many negatives, each round takes a different even sample. */
static be_status mine_negative(size_t index, size_t worker, void *user) {
    (void)worker;
    const trainer *self = user;
    if (is_interrupted(self)) /* A round over large photographs takes minutes. */
        return BE_OK;
    const be_eye_options *given = self->eye_options;
    size_t count = be_min(given->negative_count, MINED_IMAGES);
    size_t turn = index * MINING_ROUNDS + self->round - 1;
    be_pyramid pyramid = {0};
    be_status status = be_pyramid_load(&pyramid, given->negative_images, given->negative_paths,
                                       turn * given->negative_count / (count * MINING_ROUNDS));
    /* Each round's scales lie between the others', so that it finds other windows. */
    double least = BE_EYE_DEFAULT_DISTANCE * (1 - 0.055 * (double)(self->round - 1));
    if (status == BE_OK)
        status = add_hard_negatives(self, &(be_visit){.image = index, .pyramid = &pyramid}, least,
                                    MISTAKES_IN_NEGATIVES / count, REPEATS_IN_NEGATIVES,
                                    &self->batches[index]);
    be_pyramid_free(&pyramid);
    return status;
}

static be_status use_clutter(size_t picture, size_t worker, void *user) {
    (void)worker;
    const trainer *self = user;
    be_random random = be_random_stream(~self->seed, self->round * CLUTTER_PICTURES + picture);
    be_pyramid pyramid = {0};
    be_status status = be_clutter_create(&pyramid, &random);
    if (status == BE_OK && self->round > 0)
        status = add_hard_negatives(self, &(be_visit){.pyramid = &pyramid}, LEAST_IN_CLUTTER,
                                    MISTAKES_A_PICTURE, 1, &self->batches[picture]);
    double middle = (double)pyramid.octaves[0].width / 2;
    for (size_t i = 0; status == BE_OK && self->round == 0 && i < CLUTTER_CROPS; i++) {
        be_pose pose = jitter((be_pose){{middle, middle}, 50, 0}, 2.5, 0.6, 0, &random);
        status = add_crop(&self->batches[picture], BE_OTHER, &pyramid, be_pose_face_frame(pose),
                          &random);
    }
    be_pyramid_free(&pyramid);
    return status;
}

static be_status collect(trainer *self) {
    be_status status =
        self->round == 0 ? be_faces_visit(self->faces, self->team, FACE_CROPS, crop_image, self)
                         : be_faces_visit(self->faces, self->team, MINED_IMAGES, mine_image, self);
    BE_TRY(be_crop_batches_append(self->batches, self->faces->image_count, status, &self->crops));
    status = be_parallel_for(self->team, CLUTTER_PICTURES, use_clutter, self);
    BE_TRY(be_crop_batches_append(self->batches, CLUTTER_PICTURES, status, &self->crops));
    status = be_parallel_for(self->team, negatives_a_round(self), mine_negative, self);
    return be_crop_batches_append(self->batches, negatives_a_round(self), status, &self->crops);
}

static be_status train_classifier(const trainer *self, size_t prototypes, double face_weight,
                                  be_glvq_model **model) {
    be_samples few = self->crops->shown; /* Nobody looks at the accuracy. */
    few.count = 1;
    double others = (double)(self->crops->shown.count - FACE_CROPS);
    double weights[] = {[BE_OTHER] = 1, [BE_WANTED] = face_weight * others / FACE_CROPS};
    be_glvq_options options = {.size = sizeof options,
                               .prototypes = prototypes,
                               .class_weights = weights,
                               .standardize = BE_NO,
                               .validation = &few};
    return be_glvq_train(&self->crops->shown, &options, &self->options, model);
}

/* With one prototype a class, GLVQ is linear. The threshold lies well below any training face. */
static be_status train_screen(const trainer *self) {
    be_eye_model *model = self->model;
    be_glvq_model *pair;
    BE_TRY(train_classifier(self, 1, 1, &pair));
    const float *prototypes = be_glvq_model_prototypes(pair)->values;
    for (size_t i = 0; i < BE_GRADIENT_FEATURES; i++)
        model->screen[i] = prototypes[BE_GRADIENT_FEATURES + i] - prototypes[i];
    be_glvq_model_destroy(pair);
    const be_samples *crops = &self->crops->shown;
    double count = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < crops->count; i++) {
        if (crops->labels[i] != BE_WANTED)
            continue;
        double score = be_kernels_active()->dot(model->screen, crops->values + i * crops->features,
                                                crops->features);
        count++;
        sum += score;
        squares += score * score;
    }
    double mean = sum / count, deviation = sqrt(fmax(squares / count - mean * mean, 0));
    model->screen_threshold = (float)(mean - SCREEN_DEVIATIONS * deviation);
    return BE_OK;
}

static be_status train_rounds(trainer *self) {
    for (self->round = 0; self->round <= MINING_ROUNDS; self->round++) {
        be_glvq_model *classifier;
        BE_TRY(collect(self));
        BE_TRY(train_screen(self));
        BE_TRY(train_classifier(self, PROTOTYPES, FACE_WEIGHT, &classifier));
        be_scorer_set(&self->model->faces, classifier);
        if (is_interrupted(self))
            break;
    }
    return BE_OK;
}

be_status be_train_face_stages(be_eye_model *model, const be_faces *faces,
                               const be_eye_options *eye_options, be_team *team,
                               const be_options *options) {
    trainer self = {.model = model,
                    .faces = faces,
                    .eye_options = eye_options,
                    .team = team,
                    .seed = options->seed ^ 0xface};
    be_options_init(&self.options, sizeof self.options);
    self.options.backend = options->backend == BE_BACKEND_MPI ? BE_BACKEND_TBB : options->backend;
    self.options.threads = options->threads;
    self.options.seed = options->seed;
    self.options.interrupt = options->interrupt;
    self.options.epochs = EPOCHS;
    BE_TRY(
        BE_NEW(self.batches, be_max(faces->image_count, be_max(CLUTTER_PICTURES, MINED_IMAGES))));
    be_status status = train_rounds(&self);
    be_samples_destroy((be_samples *)self.crops);
    free(self.batches);
    return status;
}
