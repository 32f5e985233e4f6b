/* Which sanitizer, if any, this build has. gcc and clang tell it differently. */
#ifndef BE_BASE_SANITIZER_H
#define BE_BASE_SANITIZER_H

#if defined(__has_feature)
#define BE_HAS_FEATURE(name) __has_feature(name)
#else
#define BE_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_THREAD__) || BE_HAS_FEATURE(thread_sanitizer)
#define BE_THREAD_SANITIZER 1
#else
#define BE_THREAD_SANITIZER 0
#endif

#if defined(__SANITIZE_ADDRESS__) || BE_HAS_FEATURE(address_sanitizer)
#define BE_ADDRESS_SANITIZER 1
#else
#define BE_ADDRESS_SANITIZER 0
#endif

#endif
