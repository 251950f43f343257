"""RVC against fastrvm on precomputed RBF matrices: python benchmarks/performance.py rvm"""

import time
from importlib.metadata import version

import fastrvm
import numpy as np
from performance_parts.harness import table
from sklearn.metrics.pairwise import rbf_kernel

from pbsc import RVC, RVR
from pbsc.datasets._generators import ringnorm, waveform

CASES = (("Waveform", waveform, 0.005), ("Waveform", waveform, 0.02), ("Ringnorm", ringnorm, 0.02))
N_TRAIN, N_TEST, N_DRAWS = 2000, 10_000, 3
PEER_STEPS = 1000  # on some draws fastrvm is still going, and its own cap of 10,000 takes minutes


def fit_ours(K, y):
    model = RVC().fit(K, y)
    return model.support_, model.coef_[0], model.intercept_[0]


def fit_fastrvm(K, y):
    model = fastrvm.RVC(kernel="precomputed", fit_intercept=True, max_iter=PEER_STEPS).fit(K, y)
    return model.relevance_, model.dual_coef_[0], model.intercept_[0]


def measure(fit, X, y, size, gamma):
    """Return the seconds of one fit, the test error and the number of relevance vectors."""
    K = rbf_kernel(X[:size], gamma=gamma)
    start = time.process_time()
    kept, coef, intercept = fit(K, y[:size])
    seconds = time.process_time() - start
    votes = rbf_kernel(X[size:], X[kept], gamma=gamma) @ coef + intercept
    return seconds, np.mean((votes > 0) != y[size:]), len(kept)


def sinc(n_draws=200):
    """Return the size of RVR's model on noisy sinc, and how often its 95% intervals cover."""
    kept, covered = [], []
    for seed in range(n_draws):
        random = np.random.default_rng(seed)
        x = np.r_[np.linspace(-10, 10, 100), random.uniform(-10, 10, 1000)][:, None]
        K = rbf_kernel(x, x[:100], gamma=1 / 9)
        y = np.sinc(x[:, 0] / np.pi) + 0.1 * random.normal(size=len(x))
        model = RVR().fit(K[:100], y[:100])
        mean, std = model.predict(K[100:], return_std=True)
        kept.append(len(model.support_))
        covered.append(np.abs(y[100:] - mean) < 1.96 * std)
    return (
        f"On {n_draws} draws of noisy sinc, `RVR` keeps {np.mean(kept):.1f} of 100 points on "
        f"average and at most {max(kept)}.\nIts 95% intervals cover "
        f"{np.mean(covered):.1%} of new observations."
    )


def section():
    rows = []
    for name, generate, gamma in CASES:
        draws = [generate(N_TRAIN + N_TEST, seed) for seed in range(N_DRAWS)]
        ours, peer = (
            np.mean([measure(fit, X, y == 0, N_TRAIN, gamma) for X, y in draws], axis=0)
            for fit in (fit_ours, fit_fastrvm)
        )
        times = f"{ours[0]:.2f}", f"{peer[0]:.2f}", f"{peer[0] / ours[0]:.0f}"
        errors, kept = (f"{ours[1]:.4f}", f"{peer[1]:.4f}"), (f"{ours[2]:.0f}", f"{peer[2]:.0f}")
        rows.append([name, gamma, *times, *errors, *kept])
    peer = f"fastrvm {version('fastrvm')}"
    header = ["Data", "gamma", "Seconds: RVC", peer, "Ratio", "Error: RVC", "fastrvm"]
    return f"{table([*header, 'Items kept: RVC', 'fastrvm'], rows)}\n\n{sinc()}"
