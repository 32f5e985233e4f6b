/* OpenCL's loader knows only the drivers that an ICD file names, and containers often lack it. */
#include "base/memory.h"
#include "base/number.h"
#include "device/device.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *const DRIVERS[] = {"libnvidia-opencl.so", "libamdocl64.so",   "libigdrcl.so",
                                      "libRusticlOpenCL.so", "libMesaOpenCL.so", "libpocl.so"};
#define USUAL_FOLDERS                                                                              \
    "/usr/lib*:/usr/lib/*-linux-gnu{,/intel-opencl,/nvidia/current}:/usr/local/nvidia/lib*:/opt/"  \
    "rocm*/lib"

static bool mentions(const char *path, const char *driver) {
    char line[PATH_MAX];
    FILE *file = fopen(path, "re");
    bool is_there = file && fgets(line, sizeof line, file) && strstr(line, driver);
    if (file)
        fclose(file);
    return is_there;
}

/* OCL_ICD_VENDORS is a folder of ICD files, one such file, or a driver. */
static bool is_named(const char *driver) {
    const char *vendors = getenv("OCL_ICD_VENDORS"), *more = getenv("OCL_ICD_FILENAMES");
    vendors = vendors && *vendors ? vendors : "/etc/OpenCL/vendors";
    bool is_there =
        strstr(vendors, driver) || (more && strstr(more, driver)) || mentions(vendors, driver);
    char pattern[PATH_MAX];
    be_format(pattern, sizeof pattern, "%s/*.icd", vendors);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        is_there |= mentions(files.gl_pathv[i], driver);
    globfree(&files);
    return is_there;
}

static bool advise(const char *folders, const char *driver, char *advice) {
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        char pattern[PATH_MAX];
        length = strcspn(folders, ":");
        be_format(pattern, sizeof pattern, "%.*s/%s*", (int)length, folders, driver);
        glob_t files = {0};
        bool is_found = glob(pattern, GLOB_BRACE, NULL, &files) == 0;
        if (is_found)
            be_format(
                advice, BE_DEVICE_TEXT,
                "The driver %s is installed, but no ICD file names it: set OCL_ICD_VENDORS to "
                "that path, or write the path in a file /etc/OpenCL/vendors/NAME.icd",
                files.gl_pathv[0]);
        globfree(&files);
        if (is_found)
            return true;
    }
    return false;
}

bool be_find_unnamed_driver(char advice[BE_DEVICE_TEXT]) {
    for (size_t i = 0; i < BE_COUNT(DRIVERS); i++)
        if (!is_named(DRIVERS[i]) && (advise(getenv("LD_LIBRARY_PATH"), DRIVERS[i], advice) ||
                                      advise(USUAL_FOLDERS, DRIVERS[i], advice)))
            return true;
    return false;
}
