"""Which machine of a cluster gets which take, so that a faulty machine fails none."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from .tasks import GOOD, Outcome, Task

MOST_ATTEMPTS = 3
"""Machines on which one take may fail, or be lost, before the take itself is blamed."""
MOST_FAULTS = 2
"""Takes that a machine may fail and others bake, before it has baked one, and still be used."""


@dataclass(eq=False)
class Take:
    """A task, and what has become of it so far."""

    task: Task
    failures: dict[str, Outcome] = field(default_factory=dict)
    """By machine."""
    losses: int = 0


class Dispatcher:
    """A take that fails is tried again on a machine that has baked one. Machines are addresses."""

    def __init__(self, tasks: Sequence[Task], note: Callable[[str], None]) -> None:
        self.excluded: dict[str, str] = {}
        """Why each machine gets no more takes."""
        self._fresh, self._retries, self._note = deque(map(Take, tasks)), deque[Take](), note
        self._running: dict[Take, str] = {}
        self._proven: set[str] = set()
        self._faults: Counter[str] = Counter()
        self._ended: deque[Outcome] = deque()

    def __bool__(self) -> bool:
        return bool(self._fresh or self._retries or self._running or self._ended)

    def assign(self, threads: Mapping[str, int]) -> Iterator[tuple[Take, str]]:
        """A take for each idle thread of the machines that are there now."""
        busy = Counter(self._running.values())
        free = {
            name: count - busy[name] for name, count in threads.items() if name not in self.excluded
        }
        for take, machine in self._choose(free):
            free[machine] -= 1
            self._running[take] = machine
            yield take, machine

    def _choose(self, free: Mapping[str, int]) -> Iterator[tuple[Take, str]]:
        # Until some machine has baked a take, failed ones wait for those that are under way.
        waiting = not self._proven & free.keys() and bool(self._fresh or self._running)
        while free and self._retries and not waiting:
            take = self._retries[0]
            others = free.keys() - take.failures.keys()
            if not others:
                self._give_up(self._retries.popleft())
            elif idle := [name for name in others & self._proven or others if free[name] > 0]:
                yield self._retries.popleft(), min(idle)
            else:
                break
        for machine in free:
            while self._fresh and free[machine] > 0:
                yield self._fresh.popleft(), machine

    def finish(self, take: Take, outcome: Outcome) -> None:
        """Record how a take ended on its machine."""
        machine = self._running.pop(take)
        if outcome.status in GOOD:
            self._proven.add(machine)
            for other, failure in take.failures.items():
                self._faults[other] += 1
                if self._faults[other] >= MOST_FAULTS and other not in self._proven:
                    cause = " ".join(failure.messages)
                    self._exclude(other, f"It fails takes that others can do: {cause}")
        if outcome.status in (*GOOD, "hung"):  # Another try at a hang would cost another timeout.
            self._ended.append(outcome)
            return
        take.failures[machine] = outcome
        confirmed = len(take.failures) > 1 and machine in self._proven
        if confirmed or len(take.failures) >= MOST_ATTEMPTS:
            self._give_up(take)
        else:
            self._retries.append(take)

    def reject(self, take: Take, cause: str) -> None:
        """Its machine could not even start on it."""
        self._exclude(self._running.pop(take), cause)
        self._requeue(take)

    def lose(self, take: Take) -> None:
        """Its machine went away."""
        del self._running[take]
        take.losses += 1
        if take.losses < MOST_ATTEMPTS:
            self._requeue(take)
        else:
            cause = f"{MOST_ATTEMPTS} Dask workers were lost while they ran it. See their logs."
            self._ended.append(take.task.ended("crashed", cause))

    def abandon(self, *causes: str) -> None:
        """Fail all that is left."""
        left = [*self._running, *self._retries, *self._fresh]
        self._ended += [take.task.ended("failed", *causes) for take in left]
        self._running, self._retries, self._fresh = {}, deque(), deque()

    def outcomes(self) -> Iterator[Outcome]:
        """Those that have become final, once each."""
        while self._ended:
            yield self._ended.popleft()

    def _requeue(self, take: Take) -> None:
        (self._retries if take.failures else self._fresh).appendleft(take)

    def _give_up(self, take: Take) -> None:
        """With the words of a sound machine, if one has tried."""
        self._ended.append(take.failures[max(take.failures, key=self._proven.__contains__)])

    def _exclude(self, machine: str, cause: str) -> None:
        if machine not in self.excluded:
            self.excluded[machine] = cause
            self._note(f"warning: The Dask worker {machine} gets no more takes. {cause}")
