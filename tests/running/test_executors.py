import importlib
import multiprocessing
import operator
import os
import signal
import sys
import threading
import time
import types
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

import cloudpickle
import pytest

import volleysim as vs
from tests.analysis.calls import CALLS
from tests.analysis.games import PartlySolvable, Untabulated, holding_at
from tests.release.pig import Pig
from tests.running.own_game import SOURCE
from volleysim.running import runs, workers
from volleysim.running.messages import PackedPairing
from volleysim.running.pairing import Pairing

GAME = vs.Trolley(target=10)
ASKED = Untabulated(target=30)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pool():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"processes": True, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    # Dask opens its HTTP port even with no dashboard, and would take the same one in every process.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(params=["pool", "client"])
def executor(request):
    return request.getfixturevalue(request.param)


def test_workers_give_the_very_tally_of_threads(executor):
    call = partial(vs.simulate, GAME, lambda view: view.dice[:2], matches=300_001, swap_seats=True, rng=1)
    assert call(executor=executor) == call()


def test_a_function_with_no_table_runs_on_the_workers(executor):
    call = partial(vs.simulate, ASKED, holding_at(12), matches=301, rng=1)
    assert call(executor=executor) == call()


@pytest.mark.parametrize("kind", CALLS)
@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_the_whole_workbench_gives_the_same_figures(executor, kind, method):
    call = partial(CALLS[kind], Pig(target=10), holding_at(6), method=method, matches=100, rng=1)
    assert call(executor=executor) == call()


def test_a_dask_client_s_executor_serves_too(client):
    assert vs.simulate(GAME, rng=1, executor=client.get_executor()) == vs.simulate(GAME, rng=1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_worker_that_is_killed_midway_costs_no_match(client, tmp_path):
    call, marker, parent = partial(vs.simulate, ASKED, matches=6000, rng=2), str(tmp_path / "killed"), os.getpid()
    decisions = []

    def fatal(view):
        decisions.append(1)
        if len(decisions) == 3000 and os.getpid() != parent:
            try:
                os.mkdir(marker)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return "hold" if view.turn_total >= 12 else "roll"

    before = set(client.run(os.getpid).values())
    on_cluster = call(fatal, executor=client)
    client.wait_for_workers(2, timeout=120)
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert on_cluster == call(fatal)


def test_a_function_from_a_module_that_workers_lack_goes_with_today_s_globals(pool, monkeypatch):
    module = types.ModuleType("only_here")
    monkeypatch.setitem(sys.modules, "only_here", module)
    exec("def policy(view): return 'hold' if view.turn_total >= AT else 'roll'", vars(module))
    for module.AT in 2, 20:
        found = vs.simulate(ASKED, module.policy, matches=50, rng=0, executor=pool)
        assert found == vs.simulate(ASKED, holding_at(module.AT), matches=50, rng=0)


def test_a_worker_s_error_names_the_policy_and_its_view(executor):
    with pytest.raises(vs.PolicyError, match=r"ZeroDivisionError.*\n.*turn_total"):
        vs.simulate(ASKED, lambda view: 1 / 0, executor=executor)


def test_a_sweep_on_workers_goes_on_past_a_bad_variant(pool):
    call = partial(vs.sweep, PartlySolvable(), {"target": [20, 21], "sides": [6, 7]}, matches=50, rng=0)
    assert list(call(executor=pool).to_frame()["method"]) == ["exact", "", "simulate", ""]
    failing = vs.sweep(
        ASKED, {"target": [3, 30, 4]}, lambda view: view.options[view.turn_total // 10 * 2], executor=pool
    )
    assert ["IndexError" in variant.problem for variant in failing.variants] == [False, True, False]


@pytest.mark.parametrize("make_lock", [threading.Lock, multiprocessing.Lock])
def test_a_function_that_cannot_travel_says_so(pool, make_lock):
    lock = make_lock()
    with pytest.raises(vs.PolicyError, match="cannot be sent to a worker"):
        vs.simulate(ASKED, lambda view: lock and "hold", executor=pool)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_pool_forked_after_the_parent_has_simulated():
    here = vs.simulate(GAME, rng=3, threads=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        assert vs.simulate(GAME, rng=3, executor=pool) == here


def test_a_worker_gets_and_builds_its_tables_once_and_keeps_a_bounded_number(monkeypatch):
    built, sent, build = [], [], Pairing.of

    class Watched(ThreadPoolExecutor):
        def submit(self, serve, *arguments):
            sent.append(any(isinstance(argument, bytes) for argument in arguments[-1]))
            return super().submit(serve, *arguments)

    monkeypatch.setattr(workers, "_SMALL_MESSAGE", 0)
    monkeypatch.setattr(runs, "_TASK_SECONDS", 0)
    monkeypatch.setattr(runs, "_LONGEST_TASK_SECONDS", 0.001)
    monkeypatch.setattr(workers, "Pairing", types.SimpleNamespace(of=lambda *a, **k: built.append(1) or build(*a, **k)))
    workers._State.reset()
    with Watched(1) as pool:
        for seed in range(3):
            call = partial(vs.simulate, ASKED, matches=200, rng=seed, threads=1)
            assert call(executor=pool) == call()
        assert (len(built), sum(sent)) == (1, 1)
        assert len(sent) > 6
        vs.sweep(ASKED, {"target": range(5, 15)}, matches=2, executor=pool)
    assert len(workers._State.pairings) == workers.KEPT_PAIRINGS


def test_ctrl_c_cancels_the_tasks_and_waits_for_none(monkeypatch):
    futures = []

    class Stalled(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(Future())
            return futures[-1]

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "wait", interrupt)
    for call in vs.simulate, vs.balance:
        with pytest.raises(KeyboardInterrupt):
            call(GAME, executor=Stalled(3), threads=3)
    assert [future.cancelled() for future in futures] == [True] * 6


@pytest.mark.parametrize("game", [vs.Championship(target=2, hands=(("lucky_shot",), ())), vs.Duel(target=3)])
def test_the_other_games_travel_too(game, pool):
    call = partial(vs.balance, game, lambda view: view.options[-1], matches=20, rng=0)
    assert call(executor=pool) == call()


@pytest.mark.parametrize("home", ["__main__", "a_file_given_on_the_command_line"])
def test_a_game_that_the_workers_cannot_import_reaches_them(home, executor, monkeypatch, request):
    module = types.ModuleType(home)
    if home != "__main__":
        monkeypatch.setitem(sys.modules, home, module)
        cloudpickle.register_pickle_by_value(module)
        request.addfinalizer(partial(cloudpickle.unregister_pickle_by_value, module))
    for pay in 1, 2:
        exec(SOURCE.replace('"win": 1', f'"win": {pay}'), vars(module))
        call = partial(vs.simulate, module.Toss(), matches=50, rng=0)
        assert call(executor=executor) == call()


def test_a_pool_of_threads_leaves_a_notebook_s_class_as_it_is():
    exec(SOURCE, notebook := {"__name__": "__main__"})
    method = notebook["Toss"].play_match
    with ThreadPoolExecutor(1) as pool:
        vs.simulate(notebook["Toss"](), matches=5, executor=pool)
    assert notebook["Toss"].play_match is method


def test_a_function_whose_module_holds_a_lock_is_imported_by_the_worker(tmp_path, monkeypatch):
    source = "import multiprocessing\nLOCK = multiprocessing.Lock()\ndef policy(view): return LOCK and 'hold'"
    (tmp_path / "locking.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    call = partial(vs.simulate, ASKED, __import__("locking").policy, matches=20, rng=0)
    with ThreadPoolExecutor(1) as pool:
        assert call(executor=pool) == call()


def test_an_executor_of_unknown_size_is_filled():
    class Opaque(Executor):
        def submit(self, *task):
            return pool.submit(lambda: [time.sleep(0.01), task[0](*task[1:])][1])

    with ThreadPoolExecutor(8) as pool:
        feeder = workers.Workers(Opaque(), threads=1)
        parcel = PackedPairing.of(ASKED, (vs.policies.Random(),) * 2, False)
        for _ in range(300):
            while feeder.have_room:
                feeder.submit(None, lambda pairing, pace: 0, parcel)
            if list(feeder.answers()) and feeder.count == 8:
                break
    assert feeder.count == 8


def test_an_adaptive_cluster_is_shown_enough_waiting_work_to_grow(client):
    wanted = []

    def press_once_it_would_grow():
        deadline = time.monotonic() + 60
        while max(wanted, default=0) <= 2 and time.monotonic() < deadline:
            time.sleep(0.1)
            wanted.append(client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.adaptive_target()))
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press_once_it_would_grow, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        vs.simulate(ASKED, matches=10**9, executor=client, threads=1)
    assert max(wanted) > 2


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("shielded", [False, True])
def test_a_pool_whose_idle_worker_was_interrupted_is_explained_or_survives(shielded):
    shield = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)} if shielded else {}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), **shield) as pool:
        worker = pool.submit(os.getpid).result()
        time.sleep(0.2)
        os.kill(worker, signal.SIGINT)
        call = partial(vs.simulate, ASKED, matches=20, rng=0)
        if shielded:
            assert call(executor=pool) == call()
        else:
            with pytest.raises(BrokenProcessPool, match=r"Open a new one.*stop button.*SIG_IGN"):
                call(executor=pool)


def test_a_notebook_s_house_rule_reaches_the_workers(pool):
    source = """if True:
        class Generous(vs.Trolley):
            @vs.phase
            def settle(self, table, offense, defense):
                table.end_round(PAY * (sum(offense) > sum(defense) - 3))
                table.swap()
                return self.begin()
    """
    found = []
    for pay in 1, 2:
        exec(source, notebook := {"__name__": "__main__", "vs": vs, "PAY": pay})
        game = notebook["Generous"](target=3, offense_dice=2, defense_dice=1, sides=5).replace(sets=3)
        call = partial(vs.simulate, game, "random", "random", matches=200, rng=0)
        found.append(call(executor=pool))
        assert found[-1] == call()
    assert found[0].length.mean.low > found[1].length.mean.high


EDITED = """
import os
import volleysim as vs
from {name}_odds import wins

class Coin(vs.PhasedGame):
    name = "{name}"
    target: int = 1

    def begin(self):
        return self.toss()

    @vs.phase
    def toss(self, table):
        won = table.roll(100)[0] <= wins() + {extra} + int(os.environ.get("COIN_BIAS", 0))
        table.end_round(int(won), int(not won))
        return self.toss()
"""


@pytest.mark.slow
def test_a_pool_that_is_used_again_plays_the_rules_as_they_are_now(tmp_path, monkeypatch):
    def written(odds, extra):
        (tmp_path / "coin_odds.py").write_text(f"def wins():\n    return {odds}\n")
        (tmp_path / "coin.py").write_text(EDITED.format(name="coin", extra=extra))
        importlib.invalidate_caches()
        importlib.reload(importlib.import_module("coin_odds"))
        return importlib.reload(importlib.import_module("coin")).Coin()

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    played = {"matches": 2000, "rng": 0}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        wins = []
        for odds, extra in (50, 0), (50, 1), (51, 1):
            game = written(odds, extra)
            wins.append(vs.simulate(game, executor=pool, **played).wins)
            assert wins[-1] == vs.simulate(game, **played).wins
        assert wins[0] < wins[1] < wins[2]
        monkeypatch.setenv("COIN_BIAS", "40")
        with pytest.raises(vs.InputError, match="a worker plays Coin otherwise"):
            vs.simulate(game, executor=pool, **played)


def test_a_standard_module_under_other_names_is_not_left_to_be_sent_by_value(monkeypatch):
    for alias in "one.operator", "another.operator":
        monkeypatch.setitem(sys.modules, alias, operator)
    stay = vs.policies.Stay()
    PackedPairing.of(GAME, (stay, stay), swap_seats=False)
    assert "operator" not in cloudpickle.list_registry_pickle_by_value()
