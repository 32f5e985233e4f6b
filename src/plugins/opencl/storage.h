/* How a work-item of maps.cl keeps its window's counts. Both compilers read this. */
#ifndef BE_PLUGINS_OPENCL_STORAGE_H
#define BE_PLUGINS_OPENCL_STORAGE_H

typedef enum storage {
    NO_COUNTS,
    DENSE_LOCAL,
    SPARSE_LOCAL, /* Only the cells that are not zero (Igual et al.), in a hash table. */
    DENSE_GLOBAL
} storage;

#endif
