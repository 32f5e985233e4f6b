#ifndef BE_BASE_SANITIZER_H
#define BE_BASE_SANITIZER_H

#if defined(__SANITIZE_THREAD__)
#define BE_THREAD_SANITIZER 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define BE_THREAD_SANITIZER 1
#endif
#endif

#ifndef BE_THREAD_SANITIZER
#define BE_THREAD_SANITIZER 0
#endif

#endif
