#ifndef BE_TEXTURE_WINDOWS_H
#define BE_TEXTURE_WINDOWS_H

#include "base/memory.h"
#include "device/device.h"

/* The CPU's version of be_operations.scan_windows. */
be_status be_scan_windows(be_site *site, const be_window_job *job);

#endif
