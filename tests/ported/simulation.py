"""A discrete-event simulation of patients moving through a small clinic."""

# skip: leaks (Python collects the cycles)

from __future__ import annotations

import heapq
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Optional

Action = Callable[[], None]


class Urgency(IntEnum):
    CRITICAL = 0
    SERIOUS = 1
    ROUTINE = 2


@dataclass(order=True)
class Event:
    time: int
    sequence: int
    action: Action = field(compare=False)
    cancelled: bool = field(default=False, compare=False)

    def cancel(self) -> None:
        self.cancelled = True


class Simulator:
    def __init__(self) -> None:
        self.now = 0
        self.processed = 0
        self._events: list[Event] = []
        self._sequence = itertools.count()

    def schedule(self, delay: int, action: Action) -> Event:
        if delay < 0:
            raise ValueError(f"cannot schedule {-delay} minutes in the past")
        event = Event(self.now + delay, next(self._sequence), action)
        heapq.heappush(self._events, event)
        return event

    def run(self, until: Optional[int] = None) -> None:
        while self._events:
            if until is not None and self._events[0].time > until:
                self.now = until
                return
            event = heapq.heappop(self._events)
            if not event.cancelled:
                self.now = event.time
                self.processed += 1
                event.action()

    def log(self, message: str) -> None:
        hours, minutes = divmod(self.now, 60)
        print(f"[{8 + hours:02d}:{minutes:02d}] {message}")


@dataclass(eq=False)
class Patient:
    name: str
    urgency: Urgency
    route: deque[Station]
    arrived: int = 0
    left: Optional[int] = None

    @property
    def stay(self) -> Optional[int]:
        return None if self.left is None else self.left - self.arrived


@dataclass
class Ticket:
    patient: Patient
    issued: int
    on_done: Action
    timeout: Optional[Event] = None


class Station:
    """A desk or room that serves the most urgent waiting patient first."""

    def __init__(self, sim: Simulator, name: str, staff: int, duration: Callable[[Patient], int]) -> None:
        self.sim = sim
        self.name = name
        self.free = staff
        self.duration = duration
        self.queue: list[Ticket] = []
        self.waits: list[int] = []

    def request(self, patient: Patient, on_done: Action) -> None:
        ticket = Ticket(patient, self.sim.now, on_done)

        def give_up() -> None:
            self.queue.remove(ticket)
            self.sim.log(f"{patient.name} gives up waiting for {self.name}")

        if patient.urgency is Urgency.ROUTINE:
            ticket.timeout = self.sim.schedule(35, give_up)
        self.queue.append(ticket)
        self._dispatch()

    def _dispatch(self) -> None:
        while self.free and self.queue:
            ticket = min(self.queue, key=lambda t: (t.patient.urgency, t.issued))
            self.queue.remove(ticket)
            if ticket.timeout is not None:
                ticket.timeout.cancel()
            self.free -= 1
            self.waits.append(self.sim.now - ticket.issued)
            self.sim.schedule(self.duration(ticket.patient), partial(self._finish, ticket))

    def _finish(self, ticket: Ticket) -> None:
        self.free += 1
        ticket.on_done()
        self._dispatch()


def random_numbers(seed: int) -> Iterator[int]:
    while True:
        seed = (seed * 75 + 74) % 65537
        yield seed


def advance(sim: Simulator, patient: Patient) -> None:
    if patient.route:
        patient.route.popleft().request(patient, lambda: advance(sim, patient))
    else:
        patient.left = sim.now
        sim.log(f"{patient.name} goes home after {patient.stay} min")


def admit(sim: Simulator, patient: Patient) -> None:
    patient.arrived = sim.now
    sim.log(f"{patient.name} arrives ({patient.urgency.name.lower()})")
    advance(sim, patient)


def report(stations: list[Station], patients: list[Patient]) -> None:
    print(f"{'station':<10}{'served':>7}{'mean wait':>11}{'max':>5}")
    for station in stations:
        waits = station.waits
        mean = sum(waits) / len(waits) if waits else 0.0
        print(f"{station.name:<10}{len(waits):>7}{mean:>11.1f}{max(waits, default=0):>5}")

    stays: defaultdict[Urgency, list[int]] = defaultdict(list)
    for patient in patients:
        if (stay := patient.stay) is not None:
            stays[patient.urgency].append(stay)
    for urgency, values in sorted(stays.items()):
        print(f"{urgency.name.title()} stays: {values}")
    print("Untreated:", ", ".join(p.name for p in patients if p.left is None) or "nobody")


def main() -> None:
    sim = Simulator()
    rng = random_numbers(2024)
    desk = Station(sim, "desk", 1, lambda _: 3)
    doctor = Station(sim, "doctor", 2, lambda p: 30 - 6 * p.urgency + next(rng) % 8)
    xray = Station(sim, "x-ray", 1, lambda _: 10 + next(rng) % 5)
    routes = {
        Urgency.CRITICAL: [doctor, xray, doctor],
        Urgency.SERIOUS: [desk, xray, doctor],
        Urgency.ROUTINE: [desk, doctor],
    }

    names = "Ada Ben Cleo Dev Eve Finn Gus Hana Ivo Jo".split()
    times = itertools.accumulate(2 + n % 11 for n in rng)
    patients: list[Patient] = []
    for name, time in zip(names, times):
        urgency = Urgency(min(next(rng) % 4, 2))
        patient = Patient(name, urgency, deque(routes[urgency]))
        patients.append(patient)
        sim.schedule(time, partial(admit, sim, patient))

    sim.run(until=60)
    sim.log(f"first hour over, {len(doctor.queue)} waiting for a doctor")
    sim.run()
    print(f"\n{sim.processed} events processed")
    report([desk, doctor, xray], patients)


if __name__ == "__main__":
    main()
