"""The variables that hold linear algebra to one thread, if they are set before NumPy loads."""

# Processes share the cores already. And on macOS, Accelerate's threads do not survive a fork.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
