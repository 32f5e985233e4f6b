/* As much of the runtime as an algorithm's steps call, for a cross compiler and one thread. */
#include <besteffort/view.h>

#include <stdlib.h>

be_status be_share_out(const be_view *view, size_t count, be_task_fn *task, void *user) {
    for (size_t index = 0; index < count; index++)
        BE_TRY(task(view, index, user));
    return BE_OK;
}

void be_row_lock_wait(unsigned char *lock) {
    (void)lock;
    abort();
}
