/* The orientation in an EXIF block, which is laid out as a TIFF is. */
#include "image/image.h"

enum { EXIF_PREFIX = 6, ORIENTATION_TAG = 0x112, ENTRY_SIZE = 12 };

/* Zero past the end. */
static size_t exif_number(be_bytes tiff, size_t offset, size_t size) {
    size_t value = 0;
    for (size_t i = 0; offset + size <= tiff.size && i < size; i++)
        value = value << 8 | tiff.data[offset + (tiff.data[0] == 'M' ? i : size - 1 - i)];
    return value;
}

unsigned be_exif_orientation(be_bytes exif) {
    if (be_bytes_start_with(exif, "Exif\0", EXIF_PREFIX))
        exif = (be_bytes){exif.data + EXIF_PREFIX, exif.size - EXIF_PREFIX};
    if (!be_is_tiff(exif))
        return 0;
    size_t directory = exif_number(exif, 4, 4);
    for (size_t i = 0; i < exif_number(exif, directory, 2); i++) {
        size_t entry = directory + 2 + i * ENTRY_SIZE;
        size_t size = exif_number(exif, entry + 2, 2) == 4 ? 4 : 2; /* Some write a long. */
        if (exif_number(exif, entry, 2) == ORIENTATION_TAG)
            return (unsigned)exif_number(exif, entry + 8, size);
    }
    return 0;
}
