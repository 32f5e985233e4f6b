#include "eyes/crops.h"

enum { DEFAULT_EYES = 2400, DEFAULT_OTHERS = 3000, MOST_CROPS = 1000000 };

be_pose be_pose_of(be_point left, be_point right) {
    return (be_pose){{(left.x + right.x) / 2 + 0.5, (left.y + right.y) / 2 + 0.5},
                     be_distance(left, right),
                     atan2(right.y - left.y, right.x - left.x)};
}

be_point be_pose_point(be_pose pose, double across, double down) {
    double cosine = pose.distance * cos(pose.angle), sine = pose.distance * sin(pose.angle);
    return (be_point){pose.middle.x + across * cosine - down * sine,
                      pose.middle.y + across * sine + down * cosine};
}

be_pose be_pose_around(be_point centre, double distance, double angle) {
    be_pose pose = {centre, distance, angle};
    pose.middle = be_pose_point(pose, 0, -BE_FACE_DROP);
    return pose;
}

be_point be_pose_eye(be_pose pose, double side) {
    be_point eye = be_pose_point(pose, side / 2, 0);
    return (be_point){eye.x - 0.5, eye.y - 0.5};
}

be_frame be_pose_face_frame(be_pose pose) {
    return be_frame_make(be_pose_point(pose, 0, BE_FACE_DROP), pose.distance / BE_FACE_SCALE,
                         pose.angle);
}

bool be_poses_overlap(be_pose a, be_pose b, double reach) {
    double larger = a.distance > b.distance ? a.distance : b.distance;
    /* Most faces are far apart, and are told so without trigonometry. */
    if (fabs(a.middle.x - b.middle.x) > (reach + 2 * BE_FACE_DROP) * larger)
        return false;
    return be_distance(be_pose_point(a, 0, BE_FACE_DROP), be_pose_point(b, 0, BE_FACE_DROP)) <
           reach * larger;
}

be_status be_crop_batch_add(be_crop_batch *batch, uint32_t label, const be_pyramid *pyramid,
                            const be_frame *frame, float noise, be_random *random) {
    float vector[BE_GRADIENT_FEATURES];
    BE_TRY(be_cut_vector(pyramid, frame, noise, random, vector));
    BE_TRY(be_buffer_append(&batch->vectors, vector, sizeof vector));
    return be_buffer_append(&batch->labels, &label, sizeof label);
}

be_status be_crop_batches_append(be_crop_batch *batches, size_t count, be_status status,
                                 be_owned_samples **samples) {
    static const char *const CLASSES[] = {[BE_OTHER] = "0", [BE_WANTED] = "1"};
    const be_samples like = {
        .features = BE_GRADIENT_FEATURES, .classes = 2, .class_names = CLASSES};
    if (status == BE_OK && !*samples)
        status = be_samples_create(&like, samples);
    for (be_crop_batch *batch = batches; batch < batches + count; batch++) {
        if (status == BE_OK)
            status =
                be_buffer_append(&(*samples)->values, batch->vectors.data, batch->vectors.size);
        if (status == BE_OK)
            status = be_buffer_append(&(*samples)->labels.numbers, batch->labels.data,
                                      batch->labels.size);
        be_buffer_free(&batch->vectors);
        be_buffer_free(&batch->labels);
    }
    return status == BE_OK ? be_samples_seal(*samples) : status;
}

float be_degrade(be_frame *frame, be_random *random) {
    frame->blur = be_random_below(random, 3) == 0;
    return be_random_below(random, 3) == 0 ? (float)(be_random_unit(random) * 0.015) : 0;
}

typedef struct cropping {
    size_t faces, counts[2];
    uint64_t seed;
    bool augments;
    be_crop_batch *batches;
} cropping;

static bool is_near_an_eye(const be_visit *visit, be_point point) {
    point = (be_point){point.x - 0.5, point.y - 0.5};
    for (const be_face *face = visit->faces; face < visit->faces + visit->count; face++)
        if (fmin(be_distance(point, face->left), be_distance(point, face->right)) <
            0.2 * be_distance(face->left, face->right))
            return true;
    return false;
}

static be_point draw_centre(const be_visit *visit, be_pose pose, uint32_t label,
                            be_random *random) {
    if (label == BE_WANTED) {
        double side = be_random_below(random, 2) ? 0.5 : -0.5;
        double across = side + be_random_within(random, 2 / BE_EYE_SCALE);
        return be_pose_point(pose, across, be_random_within(random, 2 / BE_EYE_SCALE));
    }
    for (size_t tries = 0;; tries++) {
        double across = be_random_within(random, 1.2);
        be_point point = be_pose_point(pose, across, 0.35 + be_random_within(random, 1.25));
        if (!is_near_an_eye(visit, point) || tries == 100) /* Labels may crowd a face. */
            return point;
    }
}

/* Other people's eyes are narrower or rounder, and their photographs poorer. */
static float augment(be_frame *frame, be_random *random) {
    double height = exp(be_random_within(random, 0.25));
    frame->down = (be_point){height * frame->down.x, height * frame->down.y};
    return be_degrade(frame, random);
}

static be_status crop_image(const be_visit *visit, void *user) {
    const cropping *job = user;
    for (size_t face = 0; face < visit->count; face++) {
        size_t number = visit->first_face + face;
        be_pose pose = be_pose_of(visit->faces[face].left, visit->faces[face].right);
        be_random random = be_random_stream(job->seed, number);
        for (uint32_t label = 0; label < 2; label++) {
            for (size_t i = be_share(job->counts[label], number, job->faces); i > 0; i--) {
                be_point centre = draw_centre(visit, pose, label, &random);
                double step = pose.distance / BE_EYE_SCALE * (1 + be_random_within(&random, 0.1));
                double angle = pose.angle + be_random_within(&random, 8 * M_PI / 180);
                be_frame frame = be_frame_make(centre, step, angle);
                if (be_random_below(&random, 2))
                    frame = be_frame_mirror(frame);
                float noise = job->augments ? augment(&frame, &random) : 0;
                BE_TRY(be_crop_batch_add(&job->batches[visit->image], label, visit->pyramid, &frame,
                                         noise, &random));
            }
        }
    }
    return BE_OK;
}

be_status be_draw_eye_crops(const be_faces *given, be_team *team, uint64_t seed,
                            const size_t counts[2], bool augments, be_samples **crops) {
    be_faces faces;
    *crops = NULL;
    BE_TRY(be_faces_adopt(&faces, given));
    if (be_max(counts[0], counts[1]) > MOST_CROPS)
        return BE_FAIL(BE_ERROR_ARGUMENT, "a class has at most %d crops", MOST_CROPS);
    cropping job = {faces.count,
                    {[BE_OTHER] = counts[BE_OTHER] ? counts[BE_OTHER] : DEFAULT_OTHERS,
                     [BE_WANTED] = counts[BE_WANTED] ? counts[BE_WANTED] : DEFAULT_EYES},
                    seed,
                    augments,
                    NULL};
    BE_TRY(BE_NEW(job.batches, faces.image_count));
    be_owned_samples *made = NULL;
    be_status status = be_faces_visit(&faces, team, SIZE_MAX, crop_image, &job);
    status = be_crop_batches_append(job.batches, faces.image_count, status, &made);
    free(job.batches);
    return be_samples_finish(made, status, crops);
}

be_status be_eyes_crop(const be_faces *faces, be_team *team, uint64_t seed, size_t eyes,
                       size_t others, be_samples **crops) {
    BE_REQUIRE(crops);
    return be_draw_eye_crops(faces, team, seed, (size_t[]){[BE_OTHER] = others, [BE_WANTED] = eyes},
                             false, crops);
}
