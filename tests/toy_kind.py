"""A kind of task that metabench does not have: the height of a hill, which is maximised."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from metabench.experiment.kinds.base import Kind, PlannedTask, Target
from metabench.problem import Problem
from metabench.records.tasks import TaskInfo, aspects
from metabench.task import Size


@dataclass(frozen=True)
class Hill:
    name: str
    height: float
    size = Size(dimension=4, features=4, effort=1000)

    @property
    def info(self):
        return TaskInfo(
            "height",
            self.name,
            "hills",
            kind="hill",
            title="height",
            dimension=4,
            maximise=True,
            best_known=self.height,
            definition=aspects({"height": self.height}),
        )

    @property
    def digest(self):
        return repr(self.height)

    def costs(self, rows):
        return ((rows - 1) ** 2).sum(axis=1) - self.height

    def problem(self, budget, seed):
        return Problem(self.costs, np.array([[-5.0] * 4, [5.0] * 4]), budget)

    def values(self, costs):
        return -costs

    def solution(self, best):
        return best[None]

    def cost_of(self, solution, seed):
        return float(self.costs(solution)[0])

    def scores(self, solution):
        return {}, np.empty(0, np.int64)


class HillEntry(BaseModel):
    name: str
    height: float


class Hills(Kind):
    key, entry = "hills", HillEntry

    def targets(self, entry, place):
        planned = PlannedTask(Hill(entry.name, entry.height))
        return [Target(entry.name, entry, place, ("height",), planned=(planned,))]
