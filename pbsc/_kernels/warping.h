/* One row of the table of dynamic time warping, for several series at once or for one.
 *
 * Arrays are [position][lane]. Both widths do the same arithmetic, so a pair's distance is the
 * same whichever series share its batch. */
#ifndef PBSC_WARPING_H
#define PBSC_WARPING_H

#include <math.h>
#include <stddef.h>

#include "simd.h"

enum { SERIES_LANES = 16 };

/* Write the squared differences from `x`, or add them to those of the channels before. */
PBSC_CLONES static void square_differences(double *restrict costs, const double *restrict values,
                                           double x, ptrdiff_t n, int add) {
    if (add) {
        for (ptrdiff_t k = 0; k < n; k++) costs[k] += (values[k] - x) * (values[k] - x);
    } else {
        for (ptrdiff_t k = 0; k < n; k++) costs[k] = (values[k] - x) * (values[k] - x);
    }
}

/* `row` holds the last row's `n` cells and gets this row's. `corner` is the cell before those. */
#define WARP_ROW(name, WIDTH)                                                                 \
    PBSC_CLONES static void name(double *restrict row, const double *restrict costs,          \
                                 const double *restrict corner, ptrdiff_t n) {                \
        double diagonal[WIDTH], left[WIDTH];                                                  \
        for (int l = 0; l < WIDTH; l++) {                                                     \
            diagonal[l] = corner[l];                                                          \
            left[l] = INFINITY;                                                               \
        }                                                                                     \
        for (ptrdiff_t j = 0; j < n; j++, row += WIDTH, costs += WIDTH) {                     \
            _Pragma("omp simd") for (int l = 0; l < WIDTH; l++) {                             \
                const double above = row[l];                                                  \
                const double earlier = above < diagonal[l] ? above : diagonal[l];             \
                left[l] = row[l] = costs[l] + (earlier < left[l] ? earlier : left[l]);        \
                diagonal[l] = above;                                                          \
            }                                                                                 \
        }                                                                                     \
    }

WARP_ROW(warp_row_lanes, SERIES_LANES)
WARP_ROW(warp_row_alone, 1)

#endif
