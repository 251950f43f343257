/* One sweep of accelerated coordinate descent in a box, for several problems on one sparse matrix.
 *
 * The problems lie side by side, a lane each, so that an entry of the matrix is read once for all.
 */
#include <math.h>
#include <stddef.h>

#include "simd.h"

typedef struct {
    const ptrdiff_t *starts; /* of each column in rows and values */
    const int *rows;
    const double *values;
    const double *squares; /* each column's squared norm */
    ptrdiff_t n_columns;
} SparseColumns;

/* A row of `point` holds the lanes of z and then of h, and a row of `rest` those of y - A z and
 * then of -A h. A constant width W lets the loops over lanes unroll into vector instructions. */
#define PBSC_SWEEP(W)                                                                             \
    PBSC_CLONES static double sweep_##W(const SparseColumns *A, const ptrdiff_t *order,           \
                                        double bound, double theta, int accelerate,               \
                                        double *point, double *rest) {                            \
        for (ptrdiff_t step = 0; step < A->n_columns; step++) {                                   \
            ptrdiff_t i = order[step], first = A->starts[i], end = A->starts[i + 1];              \
            if (accelerate) theta *= (sqrt(theta * theta + 4) - theta) / 2;                       \
            if (A->squares[i] == 0) continue;                                                     \
            double pull[2 * W] = {0}, move[2 * W], *own = point + 2 * W * i;                      \
            for (ptrdiff_t k = first; k < end; k++) {                                             \
                const double value = A->values[k], *row = rest + 2 * W * (ptrdiff_t)A->rows[k];   \
                _Pragma("omp simd") for (int l = 0; l < 2 * W; l++) pull[l] += value * row[l];    \
            }                                                                                     \
            double pace = accelerate ? A->n_columns * theta : 1, square = theta * theta;          \
            double length = 1 / (pace * A->squares[i]), lag = (pace - 1) / square;                \
            int moved = 0;                                                                        \
            for (int l = 0; l < W; l++) {                                                         \
                double z = own[l] + length * (pull[l] + square * pull[W + l]);                    \
                z = z > bound ? bound : z < -bound ? -bound : z;                                  \
                move[l] = z - own[l], move[W + l] = lag * move[l];                                \
                own[l] = z, own[W + l] += move[W + l];                                            \
                moved |= move[l] != 0;                                                            \
            }                                                                                     \
            for (ptrdiff_t k = first; moved && k < end; k++) {                                    \
                double value = A->values[k], *row = rest + 2 * W * (ptrdiff_t)A->rows[k];         \
                _Pragma("omp simd") for (int l = 0; l < 2 * W; l++) row[l] -= value * move[l];    \
            }                                                                                     \
        }                                                                                         \
        return theta;                                                                             \
    }

PBSC_SWEEP(1)
PBSC_SWEEP(4)
PBSC_SWEEP(8)
