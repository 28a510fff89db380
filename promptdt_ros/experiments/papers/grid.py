"""Running jobs on every core. What a results folder already holds is not done again."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeVar

import torch

from promptdt_ros.errors import DataError, ModelError
from promptdt_ros.experiments.papers.runs import Job, Record, Run
from promptdt_ros.experiments.papers.scoring import Learner, score
from promptdt_ros.experiments.papers.store import Store
from promptdt_ros.jobs import run_jobs
from promptdt_ros.learn.checkpoint import CHECKPOINT, Checkpoint
from promptdt_ros.learn.macaw import Macaw
from promptdt_ros.learn.preparing import prepared
from promptdt_ros.learn.training import Training
from promptdt_ros.sim.benchmarks.suite import BENCHMARKS

Key = TypeVar("Key")
LEGS, LONGEST_LEG = 4, 2500  # a run is saved and scored after each leg of so many updates at most


def run_grid(store: Store, jobs: Mapping[Key, Job]) -> dict[Key, Record]:
    waiting = [job for job in jobs.values() if _unscored(store, job)]
    collect(store, [job.run for job in waiting])
    if waiting:
        run_jobs(partial(_work, store), waiting, "training and scoring", long=True)
    for job in waiting:
        if _unscored(store, job):
            raise _unshared(store)
    return {key: store.record(job.run) for key, job in jobs.items()}


def collect(store: Store, runs: Sequence[Run]) -> None:
    needed = dict.fromkeys(run.data for run in runs if run.updates)
    if missing := [data for data in needed if not store.data_path(data).exists()]:
        run_jobs(store.collect, missing, "collecting data", long=True)
    if not all(store.data_path(data).exists() for data in missing):
        raise _unshared(store)


def restored(store: Store, run: Run) -> tuple[Learner, Checkpoint, int]:
    """The learner as it was last saved, and how many updates it has had."""
    torch.set_num_threads(1)  # jobs share out the cores, and results must not depend on how many
    dataset = store.dataset(run)
    learner: Learner
    if run.macaw:
        learner = Macaw(dataset, run.macaw, run.seed)
    else:
        assert run.learner
        learner = Training(prepared(dataset, run.learner), run.learner, run.seed)
    path = store.run_folder(run) / CHECKPOINT
    checkpoint = Checkpoint(path, run.name, learner.module, learner.optimisers)
    try:
        return learner, checkpoint, checkpoint.restore()
    except (ModelError, RuntimeError):
        raise DataError(f"{path} is damaged; delete its folder to make that run again") from None


def _unscored(store: Store, job: Job) -> set[str]:
    return {trial.name for trial in job.trials} - store.record(job.run).scores.keys()


def _unshared(store: Store) -> DataError:
    return DataError(f"the workers' files are not in {store.folder}: --out must be a shared folder")


def _work(store: Store, job: Job) -> None:
    with store.claimed(job.run):
        _train_and_score(store, job)


def _train_and_score(store: Store, job: Job) -> None:
    run, clock = job.run, time.process_time()

    def note(record: Record, spent_on: str, **changes: dict) -> Record:
        nonlocal clock
        began, clock = clock, time.process_time()
        seconds = round(getattr(record, spent_on) + clock - began, 2)
        store.save(record := record.model_copy(update={spent_on: seconds, **changes}))
        return record

    record, learner = note(store.record(run), "other_seconds"), None
    if run.updates:
        learner, checkpoint, done = restored(store, run)
        record = note(record, "other_seconds")
        leg = min(-(-run.updates // LEGS), LONGEST_LEG)
        few = BENCHMARKS[run.data.benchmark].trials // 10
        glance = job.trials[0].model_copy(update={"episodes": few})
        while done < run.updates:
            first, done = done, min(done + leg, run.updates)
            for number in range(first, done):
                learner.update(number)
            record = note(record, "training_seconds")
            if few and done < run.updates:
                point = {done: score(run, learner, glance).mean_return}
                record = note(record, "other_seconds", curve=record.curve | point)
            checkpoint.save(done)
    for trial in job.trials:
        if trial.name not in record.scores:
            found = {trial.name: score(run, learner, trial)}
            record = note(record, "other_seconds", scores=record.scores | found)
