"""One untuned line on real DNA, then four methods compared, also under an asymmetric similarity."""

import numpy as np

from pbsc import PBSCN, datasets
from pbsc.evaluation import diagnose, evaluate
from pbsc.similarity import get, pairwise

N_TRAIN, N_COMPARED = 500, 200


def main() -> None:
    splice = datasets.load("splice")
    # The set repeats some sequences, and a copy on each side of a split would flatter.
    _, distinct = np.unique(splice.data, return_index=True)
    order = np.random.RandomState(0).permutation(distinct)
    X, y = [splice.data[i] for i in order], splice.target[order]
    print("DNA sequences: is there a splice junction in the middle, and of which kind?")
    print(f"Data: {splice.credit}")
    print(f"Always answering the largest class errs on {1 - largest_share(y):.3f}.")

    print(f'\n== PBSCN(similarity="auto"), fitted on {N_TRAIN} sequences\n', flush=True)
    model = PBSCN(similarity="auto").fit(X[:N_TRAIN], y[:N_TRAIN])
    print(f"It chose {model.similarity_}.")
    for name, reason in model.left_out_.items():
        print(f"It left out {name}: {reason}.")
    error = 1 - model.score(X[N_TRAIN:], y[N_TRAIN:])
    print(f"It errs on {error:.3f} of the {len(y) - N_TRAIN:,} other sequences.")

    X, y = X[:N_COMPARED], y[:N_COMPARED]
    print(f'\n== Four methods on {N_COMPARED} sequences, all with the choices of "auto"\n')
    print(evaluate(X, y, similarity="auto", verbose=1), flush=True)

    # Containment is asymmetric, but blind to position, which weighted_degree supplies.
    measure = get("blend", measures=[get("containment", n=5), get("weighted_degree", degree=3)])
    K = pairwise(X, similarity=measure)
    print(f"\n== The same under an asymmetric similarity, {measure}:\n{diagnose(K)}\n")
    print(evaluate(K, y, verbose=1))


def largest_share(labels: np.ndarray) -> float:
    return np.unique(labels, return_counts=True)[1].max() / len(labels)


if __name__ == "__main__":
    main()
