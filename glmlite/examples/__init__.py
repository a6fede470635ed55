"""Two lectures on least squares and maximum likelihood, as scripts.

Run one with `python -m glmlite.examples.iq` or `python -m glmlite.examples.line_and_counts`.
"""

from pathlib import Path


def run_demo(plots: Path | None = None) -> None:
    """Print both lectures' main results and, given a directory, save all their figures in it.

    >>> run_demo()
    == Job performance and IQ: least squares ==
    ...
    """
    # Imported late, so that `python -m` does not find its script already loaded.
    from glmlite.examples import iq, line_and_counts
    from glmlite.examples.presenting import save_figures

    iq.least_squares()
    iq.two_variances()
    iq.likelihood_ratio()
    line_and_counts.sums_of_squares()
    line_and_counts.poisson_regression()
    if plots is not None:
        save_figures([iq.figures(), line_and_counts.figures()], plots)
