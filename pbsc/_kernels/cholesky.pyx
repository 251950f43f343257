"""A Gram matrix and its Cholesky factor in one array, in float32 or float64.

Each call does one tile, so that threads can share the work and Ctrl-C is heard between tiles.
"""

from cython cimport floating

from pbsc._kernels.blas cimport (
    dgemm, dpotrf, dsyrk, dtrsm, dtrsv, sgemm, spotrf, ssyrk, strsm, strsv,
)


# Calls name the type, since Cython 3.0 cannot infer it beside a string literal.
cdef inline void add_square(
    char* half, int n, int k, floating sign, const floating* A, int lda, floating* C, int ldc
) noexcept nogil:
    """One half of C += sign A A^T."""
    cdef floating one = 1
    if floating is float:
        ssyrk(half, "N", &n, &k, &sign, <float*> A, &lda, &one, C, &ldc)
    else:
        dsyrk(half, "N", &n, &k, &sign, <double*> A, &lda, &one, C, &ldc)


cdef inline void add_product(
    int m, int n, int k, floating sign, const floating* A, const floating* B, int lda,
    floating* C, int ldc,
) noexcept nogil:
    """C += sign A B^T."""
    cdef floating one = 1
    if floating is float:
        sgemm("N", "T", &m, &n, &k, &sign, <float*> A, &lda, <float*> B, &lda, &one, C, &ldc)
    else:
        dgemm("N", "T", &m, &n, &k, &sign, <double*> A, &lda, <double*> B, &lda, &one, C, &ldc)


cdef inline void divide(
    char* side, char* transposed, int m, int n, floating* L, floating* B, int ld
) noexcept nogil:
    """Divide B by the lower triangle L, or by its transpose, from one side."""
    cdef floating one = 1
    if floating is float:
        strsm(side, "L", transposed, "N", &m, &n, &one, L, &ld, B, &ld)
    else:
        dtrsm(side, "L", transposed, "N", &m, &n, &one, L, &ld, B, &ld)


cdef inline void divide_vector(char* transposed, int n, floating* L, floating* b) noexcept nogil:
    cdef int step = 1
    if floating is float:
        strsv("L", transposed, "N", &n, L, &n, b, &step)
    else:
        dtrsv("L", transposed, "N", &n, L, &n, b, &step)


def add_gram(floating[::1, :] M, const floating[:, ::1] rows, int start=0, size=None, int sign=1):
    """Add sign * rows^T rows to the upper triangle: all of it, or `size` columns from `start`."""
    cdef int n = M.shape[0], k = rows.shape[0]
    cdef int width = n - start if size is None else min(size, n - start)
    cdef floating scale = sign
    assert rows.shape[1] == n
    if k and width:
        with nogil:
            add_square[floating]("U", width, k, scale, &rows[0, start], n, &M[start, start], n)
            if start:
                add_product(start, width, k, scale, &rows[0, 0], &rows[0, start], n, &M[0, start], n)


def copy_upper(
    const floating[::1, :] M, const double[::1] diagonal, const Py_ssize_t[::1] kept,
    floating[::1, :] out,
):
    """Copy the kept rows and columns of the upper triangle, whose diagonal is given apart."""
    cdef Py_ssize_t i, j
    cdef const floating* column
    assert out.shape[0] == out.shape[1] == kept.shape[0]
    with nogil:
        for j in range(kept.shape[0]):
            column = &M[0, kept[j]]
            for i in range(j):
                out[i, j] = column[kept[i]]
            out[j, j] = <floating> diagonal[kept[j]]


def restore_lower(floating[::1, :] M, const double[::1] diagonal):
    """Mirror the upper triangle, which factorising leaves alone, and set the diagonal."""
    cdef Py_ssize_t n = M.shape[0], i, j, first_row = 0
    with nogil:
        while first_row < n:  # strips keep the strided reads in cache
            for j in range(min(first_row + 32, n)):
                for i in range(max(first_row, j + 1), min(first_row + 32, n)):
                    M[i, j] = M[j, i]
            first_row += 32
        for i in range(n):
            M[i, i] = <floating> diagonal[i]


def factor_corner(floating[::1, :] M, int start, int size):
    """Finish a panel's block on the diagonal. Return False if M is not positive definite."""
    cdef int n = M.shape[0], info = 0
    cdef floating minus_one = -1
    with nogil:
        add_square[floating]("L", size, start, minus_one, &M[start, 0], n, &M[start, start], n)
        if floating is float:
            spotrf("L", &size, &M[start, start], &n, &info)
        else:
            dpotrf("L", &size, &M[start, start], &n, &info)
    return info == 0


def factor_below(floating[::1, :] M, int start, int size, int first_row, int n_rows):
    """Finish some of a panel's rows below its finished corner."""
    cdef int n = M.shape[0]
    cdef floating minus_one = -1
    cdef floating* tile = &M[first_row, start]
    n_rows = min(n_rows, n - first_row)
    with nogil:
        add_product(n_rows, size, start, minus_one, &M[first_row, 0], &M[start, 0], n, tile, n)
        divide[floating]("R", "T", n_rows, size, &M[start, start], tile, n)


def solve_rows(floating[::1, :] M, floating[:, ::1] B):
    """Replace each row b by the x with L L^T x = b."""
    cdef int n = M.shape[0], k = B.shape[0], i
    assert B.shape[1] == n
    with nogil:
        if k > 4:
            divide[floating]("L", "N", n, k, &M[0, 0], &B[0, 0], n)
            divide[floating]("L", "T", n, k, &M[0, 0], &B[0, 0], n)
        else:  # BLAS would spend longer on copying L than on these
            for i in range(k):
                divide_vector[floating]("N", n, &M[0, 0], &B[i, 0])
                divide_vector[floating]("T", n, &M[0, 0], &B[i, 0])
