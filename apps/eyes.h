/* What the eyes commands share. */
#ifndef BE_APPS_EYES_H
#define BE_APPS_EYES_H

#include "command.h"

#define EYES_OPTION                                                                                \
    { "eyes", "FILE", "A row for each face: file left_x left_y right_x right_y", INPUT_FILE }

extern const option_spec CROP_OPTIONS[], DETECT_OPTIONS[];

be_status get_crop_counts(const invocation *call, size_t *eyes, size_t *others);
be_status get_detect_options(const invocation *call, be_detect_options *options);

/* Reads the list that an option names, and refuses an output that is one of its images. */
be_status read_faces(const invocation *call, const char *folder, const char *option,
                     be_faces **faces);

#endif
