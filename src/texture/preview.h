/* A small picture of the first maps, side by side. */
#ifndef BE_TEXTURE_PREVIEW_H
#define BE_TEXTURE_PREVIEW_H

#include "base/memory.h"

/* Start from zero, and free the samples whatever the status. */
typedef struct be_preview {
    size_t step, width, height, channels;
    float *samples;
} be_preview;

be_status be_preview_create(be_preview *preview, size_t width, size_t height, size_t channels);
/* Takes what it needs of one row of one map. */
void be_preview_add(const be_preview *preview, size_t channel, size_t row, const float *values);
be_status be_preview_write(const be_preview *preview, const char *path);

#endif
