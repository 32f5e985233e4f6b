/* The bits of the hot loop: which an algorithm offers, and whether its values have fitted them. */
#include "runtime/state.h"

enum { NARROW_PRECISIONS = 16 | 8, MOST_FRACTION_BITS = 30 };

be_status be_check_precision(const be_algorithm *algorithm, const be_options *options) {
    static const char *const OFFERS[] = {"only 32", "32 or 8", "32 or 16", "32, 16 or 8"};
    size_t offered = algorithm->precisions | BE_FULL_PRECISION;
    if (offered & ~(size_t)(BE_FULL_PRECISION | NARROW_PRECISIONS))
        return BE_FAIL(BE_ERROR_ARGUMENT, "an algorithm's precisions are among 32, 16 and 8");
    for (size_t t = 0; t < BE_MAX_TABLES; t++) {
        int bits = algorithm->fraction_bits[t];
        if (bits < 0 || bits > MOST_FRACTION_BITS || (bits > 0 && algorithm->loop))
            return BE_FAIL(BE_ERROR_ARGUMENT,
                           "a table in fixed point has 1 to %d fraction bits, and a loop has none",
                           MOST_FRACTION_BITS);
    }
    if (!(offered & options->precision))
        return BE_FAIL(BE_ERROR_ARGUMENT, "%s has no --precision %zu; it takes %s", algorithm->name,
                       options->precision, OFFERS[(offered & NARROW_PRECISIONS) / 8]);
    return BE_OK;
}

be_status be_run_poll_saturation(be_run *run) {
    be_progress *progress = &run->progress;
    if (progress->saturated || progress->precision == BE_FULL_PRECISION)
        return BE_OK;
    uint64_t own = run->saturated;
    const void *votes;
    BE_TRY(be_cluster_poll(run->cluster, &own, sizeof own, &votes));
    for (size_t rank = 0; rank < be_cluster_size(run->cluster); rank++)
        progress->saturated |= ((const uint64_t *)votes)[rank] != 0;
    if (progress->saturated && be_run_writes_files(run))
        be_note("some values saturated at %zu bits and were clipped, which may harm the model; "
                "--precision 32 avoids that",
                run->options.precision);
    return BE_OK;
}
