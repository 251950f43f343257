# The one door to BLAS and LAPACK: scipy's copy, so that nothing is linked at build time.
from scipy.linalg.cython_blas cimport (
    daxpy, dcopy, ddot, dgemm, dgemv, dger, dsyrk, dtrsm, dtrsv, sgemm, ssyrk, strsm, strsv,
)
from scipy.linalg.cython_lapack cimport dpotrf, spotrf
