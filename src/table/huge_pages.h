#ifndef BE_TABLE_HUGE_PAGES_H
#define BE_TABLE_HUGE_PAGES_H

#include "base/memory.h"

/* Moves a large buffer that has finished growing into huge pages, since training reads it at
 * random. It gives the old pages back as it goes. If there is no room, the buffer stays where it
 * is. */
void be_move_to_huge_pages(be_buffer *buffer);

#endif
