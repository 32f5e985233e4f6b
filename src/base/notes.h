#ifndef BE_BASE_NOTES_H
#define BE_BASE_NOTES_H

#include <stdbool.h>

/* Drops this thread's notes, or lets them through again, around work that would only repeat them.
 */
void be_mute_notes(bool mutes);

#endif
