#ifndef BE_EYES_CLUTTER_H
#define BE_EYES_CLUTTER_H

#include "features/pyramid.h"

/* Makes a picture of nothing: shapes of all sizes that hide one another (the "dead leaves" model,
 * whose edges have the statistics of photographs). Portraits on plain backgrounds have none of the
 * clutter that a detector must learn to reject. */
be_status be_clutter_create(be_pyramid *pyramid, be_random *random);

#endif
