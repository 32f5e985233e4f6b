/* The images that a command is given: files, and the images in any folders. */
#ifndef BE_APPS_IMAGE_LIST_H
#define BE_APPS_IMAGE_LIST_H

#include "command.h"

/* Adds a file, or a folder's images. Refuses an output that is one of them. */
be_status add_images(const invocation *call, const char *place, text_list *paths);
/* The same for the operands from `first` on. */
be_status list_images(const invocation *call, size_t first, text_list *paths);

/* The count, the device and the times. `seconds` has the device's start-up and transfers in it. */
json_t *describe_images_done(const invocation *call, size_t count, double seconds);

#endif
