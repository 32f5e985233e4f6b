/* Errors, notes and the version.
 *
 * Rules for the whole library, unless a function says otherwise:
 *  - A function that can fail returns a be_status. On failure it leaves a message for
 *    be_last_error(), sets any handle it would have returned to NULL, and changes no file.
 *  - A handle belongs to the caller, who releases it with the matching function; those accept NULL.
 *  - Arguments stay the caller's, and need last only for the call. Output arrays are the caller's
 *    too; a const pointer that is returned stays its handle's, and lasts as long.
 *  - Any number of threads may use a const handle at once; any other belongs to one at a time.
 *    Calls that share no handle may run at once, but only one run at a time may use MPI.
 *  - A struct that starts with `size` may gain fields at its end. Set it up as its comment says,
 *    and a program keeps working with later versions of the library.
 *  - NULL where a pointer is needed, a `size` that is not set, and an index out of range are
 *    BE_ERROR_ARGUMENT. A function that returns no status then does nothing, and gives 0, false,
 *    NULL or NAN. The accessors that a callback uses on its view check nothing, for speed.
 *  - The library never prints, exits, aborts or installs a signal handler, and ignores the locale.
 *    Threads that cannot be started are BE_ERROR_SYSTEM.
 *  - A child that is forked after the library was loaded may use it, with new handles or with
 *    inherited ones that no call was using. Neither oneTBB nor OpenMP is safe in the child of a
 *    process with threads, so its teams use plain POSIX threads, with the same results.
 *    If the parent has used MPI, the child's use of it fails; for OpenCL, see device.h.
 */
#ifndef BESTEFFORT_STATUS_H
#define BESTEFFORT_STATUS_H

#ifdef __cplusplus
#define BE_API extern "C" __attribute__((visibility("default")))
#else
#define BE_API extern __attribute__((visibility("default")))
#endif

typedef enum be_status {
    BE_OK = 0,
    BE_ERROR_ARGUMENT, /* An option or argument is out of range, or does not apply. */
    BE_ERROR_INPUT,    /* Data is malformed, damaged, or does not suit the task. */
    BE_ERROR_SYSTEM,   /* A file or thread operation failed. */
    BE_ERROR_MEMORY,
    BE_ERROR_DIVERGED, /* Training produced values that are not finite, or nearly so. */
    BE_ERROR_CALLBACK  /* Free for callbacks to use; the library only passes it on. */
} be_status;

/* Returns from the enclosing function if the call fails. */
#define BE_TRY(call)                                                                               \
    do {                                                                                           \
        be_status tried_ = (call);                                                                 \
        if (tried_ != BE_OK)                                                                       \
            return tried_;                                                                         \
    } while (0)

/* The message of this thread's latest failure: one line, valid until its next call of the library.
 */
BE_API const char *be_last_error(void);

/* Records a message for be_last_error() and returns `status`. For callbacks. */
BE_API be_status be_fail(be_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Notes tell of things that are no error but that a user should know, such as skipped lines.
 * They are dropped until a handler is set. Set it before other threads use the library; it is
 * called on the thread that made the library call. */
typedef void be_note_fn(const char *message, void *user);
BE_API void be_set_note_handler(be_note_fn *handler, void *user);

BE_API const char *be_version(void);

#endif
