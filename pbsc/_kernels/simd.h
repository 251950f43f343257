/* PBSC_CLONES compiles a function for AVX2 with FMA and for the baseline; the loader picks one.
 * PBSC_GNU_C says that GNU extensions may be used. Defining PBSC_PLAIN_C turns both off. */
#ifndef PBSC_SIMD_H
#define PBSC_SIMD_H

#include <stdlib.h> /* defines __GLIBC__ */

#if defined(__GNUC__) && !defined(PBSC_PLAIN_C)
#define PBSC_GNU_C
#endif

#if defined(PBSC_GNU_C) && defined(__x86_64__) && defined(__GLIBC__) && defined(__has_attribute)
#if __has_attribute(target_clones) && !defined(__clang__) && __GNUC__ >= 12
#define PBSC_CLONES __attribute__((target_clones("arch=x86-64-v3", "default")))
#elif __has_attribute(target_clones)
#define PBSC_CLONES __attribute__((target_clones("avx2", "default")))
#endif
#endif

#ifndef PBSC_CLONES
#define PBSC_CLONES
#endif

#endif
