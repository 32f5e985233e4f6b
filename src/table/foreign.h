/* Formats of tables that are not read, so that each is refused by its name. */
#ifndef BE_TABLE_FOREIGN_H
#define BE_TABLE_FOREIGN_H

#include "stream/stream.h"

/* Fails if a file starts as one of them does. */
be_status be_refuse_foreign_table(const char *name, be_bytes head);

#endif
