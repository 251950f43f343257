/* Dot products and squared distances, each summed in the order of its coordinates.
 *
 * BLAS picks the order by the shapes, so its results depend on the batch in the last bits. */
#ifndef PBSC_VECTOR_SUMS_H
#define PBSC_VECTOR_SUMS_H

#include <stddef.h>

#include "simd.h"

enum { TILE_ROWS = 6, TILE_COLUMNS = 8 };

/* `tile_sums` takes in `packed` TILE_COLUMNS vectors of length n, transposed. `tile` gets the sums
 * by rows. */
#ifdef PBSC_GNU_C

/* Half a tile's row. GCC and clang keep these in registers, as they would not an array. */
typedef double quad __attribute__((vector_size(32), aligned(8), may_alias));

#define PBSC_DOT_STEP(r)          \
    low[r] += x[r][k] * y_low;    \
    high[r] += x[r][k] * y_high;
#define PBSC_DISTANCE_STEP(r)                                \
    low[r] += (x[r][k] - y_low) * (x[r][k] - y_low);         \
    high[r] += (x[r][k] - y_high) * (x[r][k] - y_high);
#define PBSC_TILE_LOOP(STEP)                                            \
    for (ptrdiff_t k = 0; k < n; k++) {                                 \
        quad y_low = panel[2 * k], y_high = panel[2 * k + 1];           \
        STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5)                 \
    }

PBSC_CLONES
static void tile_sums(const double **x, const double *packed, ptrdiff_t n, int distance,
                      double *tile) {
    const quad *panel = (const quad *)packed;
    quad low[TILE_ROWS] = {{0}}, high[TILE_ROWS] = {{0}};
    if (distance) {
        PBSC_TILE_LOOP(PBSC_DISTANCE_STEP)
    } else {
        PBSC_TILE_LOOP(PBSC_DOT_STEP)
    }
    for (int r = 0; r < TILE_ROWS; r++) {
        ((quad *)tile)[2 * r] = low[r];
        ((quad *)tile)[2 * r + 1] = high[r];
    }
}

#else

static void tile_sums(const double **x, const double *packed, ptrdiff_t n, int distance,
                      double *tile) {
    for (int r = 0; r < TILE_ROWS; r++) {
        double sums[TILE_COLUMNS] = {0};
        for (ptrdiff_t k = 0; k < n; k++) {
            const double own = x[r][k], *y = packed + k * TILE_COLUMNS;
            if (distance) {
                for (int c = 0; c < TILE_COLUMNS; c++) sums[c] += (own - y[c]) * (own - y[c]);
            } else {
                for (int c = 0; c < TILE_COLUMNS; c++) sums[c] += own * y[c];
            }
        }
        for (int c = 0; c < TILE_COLUMNS; c++) tile[r * TILE_COLUMNS + c] = sums[c];
    }
}

#endif
#endif
