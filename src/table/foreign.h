/* Formats that are not read, so that each is refused by its name. */
#ifndef BE_TABLE_FOREIGN_H
#define BE_TABLE_FOREIGN_H

#include "stream/stream.h"

/* The name of one, such as "a PDF", or NULL. Takes bytes as they are stored. */
const char *be_foreign_format(be_bytes head);

/* Fails if a stream that is not yet decoded starts as one of them does. */
be_status be_refuse_foreign_list(be_stream *stream);
/* Likewise, and for markup too, which no table of numbers starts like. */
be_status be_refuse_foreign_table(const char *name, be_bytes head);

#endif
