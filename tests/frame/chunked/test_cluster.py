"""Fits on two worker processes."""

import os
import signal
from pathlib import Path

import dask.dataframe as dd
import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

from glmlite import glm, lm


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    settings["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        Client(cluster) as client,
    ):
        yield client


def poisson(data):
    return glm("count ~ scale(x) + g", data, family="poisson", weights="w", offset="log(t)")


def assert_agree(first, second, **options):
    tables = (fit.summary(**options).coefficients.iloc[:, :2] for fit in (first, second))
    assert_frame_equal(*tables, rtol=1e-9, atol=0)


def test_fits_run_on_the_workers(client, table, tmp_path, no_loading):
    def note_process(part):
        Path(tmp_path, str(os.getpid())).touch()
        return part

    lazy = dd.from_pandas(table, npartitions=10)
    lazy = lazy.map_partitions(note_process, meta=lazy.head(0, compute=False).dtypes.to_dict())
    assert_agree(poisson(lazy), poisson(table), cluster="firm")
    remote, local = (
        str(lm("y ~ x * h", data).summary()).partition("Res")[2] for data in (lazy, table)
    )
    assert remote == local
    assert {int(path.name) for path in tmp_path.iterdir()} == set(client.run(os.getpid).values())


def test_losing_a_worker_changes_nothing(client, table, tmp_path):
    workers, visits = set(client.run(os.getpid).values()), tmp_path / "visits"

    def die_on_fifth_pass(part):
        if 0 in part.index and os.getpid() in workers:
            with visits.open("a") as file:
                file.write(".")
            if visits.read_text() == "." * 5:
                os.kill(os.getpid(), signal.SIGKILL)
        return part

    lazy = dd.from_pandas(table, npartitions=4)
    assert_agree(
        poisson(lazy.map_partitions(die_on_fifth_pass, meta=lazy.dtypes.to_dict())), poisson(table)
    )
    assert len(visits.read_text()) > 5
    assert len(workers - set(client.run(os.getpid).values())) == 1
