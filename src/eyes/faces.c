#include "eyes/faces.h"

const char *be_face_fault(const be_face *face) {
    if (!(be_distance(face->left, face->right) >= BE_EYE_LEAST_DISTANCE))
        return "the eyes are under 8 pixels apart; positions are in pixels";
    if (face->left.x >= face->right.x)
        return "the left eye is not left of the right one; left means the left of the image";
    return NULL;
}

be_status be_faces_adopt(be_faces *ours, const be_faces *theirs) {
    *ours = (be_faces){0};
    BE_TRY(be_adopt_struct(ours, sizeof *ours, theirs, "be_faces"));
    if (ours->count == 0 || !ours->faces || !(ours->images || ours->paths))
        return BE_FAIL(BE_ERROR_ARGUMENT, "there must be faces, and their images or files");
    for (size_t i = 0; i < ours->count; i++) {
        const be_face *face = &ours->faces[i];
        if (face->image >= ours->image_count || (i > 0 && face->image < face[-1].image))
            return BE_FAIL(BE_ERROR_ARGUMENT, "face %zu: its image is out of range or order", i);
        if (ours->images ? !ours->images[face->image] : !ours->paths[face->image])
            return BE_FAIL(BE_ERROR_ARGUMENT, "face %zu: its image is NULL", i);
        if (be_face_fault(face))
            return BE_FAIL(BE_ERROR_ARGUMENT, "face %zu: %s", i, be_face_fault(face));
    }
    return BE_OK;
}

typedef struct traversal {
    const be_faces *faces;
    size_t *starts; /* Of the faces of each image that has any. */
    size_t images, visits;
    be_visit_fn *body;
    void *user;
} traversal;

be_status be_pyramid_load(be_pyramid *pyramid, const be_image *const *images,
                          const char *const *paths, size_t index) {
    be_image *read = NULL, own;
    if (!images)
        BE_TRY(be_image_read(paths[index], &read));
    be_status status = be_image_adopt(&own, images ? images[index] : read);
    if (status == BE_OK)
        status = be_pyramid_create(pyramid, &own);
    be_image_destroy(read);
    return status;
}

static bool is_inside(const be_grey *image, be_point point) {
    return point.x >= -1 && point.y >= -1 && point.x <= (double)image->width &&
           point.y <= (double)image->height;
}

static be_status prepare(const be_faces *faces, const be_visit *visit, be_pyramid *pyramid) {
    BE_TRY(be_pyramid_load(pyramid, faces->images, faces->paths, visit->image));
    const be_grey *image = &pyramid->octaves[0];
    for (const be_face *face = visit->faces; face < visit->faces + visit->count; face++)
        if (!is_inside(image, face->left) || !is_inside(image, face->right))
            return BE_FAIL(BE_ERROR_INPUT,
                           "%s: the eyes at (%g, %g) and (%g, %g) are outside its %zu x %zu pixels",
                           faces->paths ? faces->paths[visit->image] : "an image", face->left.x,
                           face->left.y, face->right.x, face->right.y, image->width, image->height);
    return BE_OK;
}

static be_status visit_image(size_t index, size_t worker, void *user) {
    (void)worker;
    const traversal *job = user;
    const be_faces *faces = job->faces;
    const size_t *start = &job->starts[index * job->images / job->visits];
    const be_face *first = &faces->faces[*start];
    be_pyramid pyramid = {0};
    be_visit visit = {first->image, &pyramid, first, start[0], start[1] - start[0]};
    be_status status = prepare(faces, &visit, &pyramid);
    if (status == BE_OK)
        status = job->body(&visit, job->user);
    be_pyramid_free(&pyramid);
    return status;
}

be_status be_faces_visit(const be_faces *faces, be_team *team, size_t most, be_visit_fn *body,
                         void *user) {
    traversal job = {.faces = faces, .body = body, .user = user};
    BE_TRY(BE_NEW(job.starts, faces->count + 1));
    for (size_t i = 0; i < faces->count; i++)
        if (i == 0 || faces->faces[i].image != faces->faces[i - 1].image)
            job.starts[job.images++] = i;
    job.starts[job.images] = faces->count;
    job.visits = be_min(job.images, most);
    be_status status = be_parallel_for(team, job.visits, visit_image, &job);
    free(job.starts);
    return status;
}
