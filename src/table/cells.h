/* Cuts a row of delimited text into cells. */
#ifndef BE_TABLE_CELLS_H
#define BE_TABLE_CELLS_H

#include "table/sheet.h"

/* Reads the next row, even an empty one. After the last, the sheet's line has no data. */
be_status be_cells_read(be_sheet *sheet);
/* Releases what reading has taken. */
void be_cells_free(be_sheet *sheet);

#endif
