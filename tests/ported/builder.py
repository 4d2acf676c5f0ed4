"""A small incremental build system working on in-memory sources."""

# skip: leaks (Python collects the cycles)

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache, reduce, wraps
from itertools import chain, groupby
from operator import attrgetter
from typing import Optional

Recipe = Callable[[Sequence[str]], str]


class BuildError(Exception):
    pass


class CycleError(BuildError):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("dependency cycle: " + " -> ".join(names))


class Status(Enum):
    BUILT = auto()
    CACHED = auto()
    FAILED = auto()
    SKIPPED = auto()


@dataclass(eq=False)
class Target:
    name: str
    recipe: Optional[Recipe] = None
    dependencies: list[Target] = field(default_factory=list, repr=False)
    output: Optional[str] = None

    @property
    def depth(self) -> int:
        return max((dep.depth + 1 for dep in self.dependencies), default=0)


@lru_cache(maxsize=None)
def checksum(text: str) -> int:
    return reduce(lambda total, char: (total * 31 + ord(char)) % 1_000_003, text, 7)


def topological_order(goal: Target) -> Iterator[Target]:
    done: set[Target] = set()
    trail: list[Target] = []

    def visit(target: Target) -> Iterator[Target]:
        if target in trail:
            raise CycleError([t.name for t in [*trail[trail.index(target) :], target]])
        if target in done:
            return
        trail.append(target)
        for dependency in target.dependencies:
            yield from visit(dependency)
        trail.pop()
        done.add(target)
        yield target

    return visit(goal)


class Project:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self.targets = {name: Target(name, output=text) for name, text in sources.items()}
        self.cache: dict[tuple[str, str], str] = {}

    def __getitem__(self, name: str) -> Target:
        return self.targets.setdefault(name, Target(name))

    def rule(self, name: str, *needs: str) -> Callable[[Recipe], Recipe]:
        def register(recipe: Recipe) -> Recipe:
            target = self[name]
            target.recipe = recipe
            target.dependencies = [self[need] for need in needs]
            return recipe

        return register

    def affected_by(self, name: str) -> list[str]:
        users: defaultdict[str, list[str]] = defaultdict(list)
        for target in self.targets.values():
            for dependency in target.dependencies:
                users[dependency.name].append(target.name)
        found: set[str] = set()
        pending = deque(users[name])
        while pending:
            if (current := pending.popleft()) not in found:
                found.add(current)
                pending.extend(users[current])
        return sorted(found)

    def build(self, goal: str) -> Iterator[tuple[Target, Status]]:
        for target in list(topological_order(self[goal])):
            if target.recipe is not None:
                yield target, self._update(target, target.recipe)
            elif target.output is None:
                raise BuildError(f"no rule to make {target.name!r}")

    def _update(self, target: Target, recipe: Recipe) -> Status:
        target.output = None
        inputs = [dep.output for dep in target.dependencies if dep.output is not None]
        if len(inputs) < len(target.dependencies):
            return Status.SKIPPED
        key = (target.name, str(list(map(checksum, inputs))))
        if key in self.cache:
            target.output = self.cache[key]
            return Status.CACHED
        try:
            target.output = self.cache[key] = recipe(inputs)
        except BuildError as error:
            print(f"  {target.name}: {error}")
            return Status.FAILED
        return Status.BUILT


def checked(recipe: Recipe) -> Recipe:
    """Reject inputs with unbalanced brackets before the recipe runs."""

    @wraps(recipe)
    def wrapper(inputs: Sequence[str]) -> str:
        if any(text.count("(") != text.count(")") for text in inputs):
            raise BuildError(f"unbalanced brackets in {recipe.__name__}")
        return recipe(inputs)

    return wrapper


@checked
def compile_unit(inputs: Sequence[str]) -> str:
    words = chain.from_iterable(text.partition("//")[0].split() for text in inputs)
    return f"obj:{checksum(' '.join(words)):05x}"


def run(project: Project, title: str, goals: Iterable[str] = ("release",)) -> None:
    print(f"== {title} ==")
    for goal in goals:
        results: defaultdict[Status, list[str]] = defaultdict(list)
        try:
            for target, status in project.build(goal):
                results[status].append(target.name)
        except BuildError as error:
            print(f"  error: {error}")
            continue
        for status in Status:
            if status in results:
                print(f"  {status.name.lower():<8}{' '.join(results[status])}")
        print(f"  {goal} = {project[goal].output or '(nothing)'}")


def main() -> None:
    project = Project(
        {
            "util.h": "int twice(int);",
            "util.c": "int twice(int x) { return 2 * x; }",
            "main.c": "int main() { return twice(21); }",
            "README": "Doubles numbers.",
        }
    )
    for unit in ("util", "main"):
        project.rule(f"{unit}.o", f"{unit}.c", "util.h")(compile_unit)

    @project.rule("app", "main.o", "util.o")
    def link(objects: Sequence[str]) -> str:
        return "+".join(obj.removeprefix("obj:") for obj in objects)

    @project.rule("release", "app", "README")
    def package(parts: Sequence[str]) -> str:
        binary, readme = parts
        return f"{binary} with {len(readme)} bytes of docs"

    by_depth = attrgetter("depth")
    ordered = sorted(topological_order(project["release"]), key=by_depth)
    for depth, group in groupby(ordered, key=by_depth):
        print(f"stage {depth}: {', '.join(target.name for target in group)}")
    print("util.h affects", project.affected_by("util.h"))

    run(project, "clean build")
    run(project, "nothing changed")
    project["util.h"].output = "int twice(int); // doubles"
    run(project, "comment added")
    project["main.c"].output = "int main( { return 0; }"
    run(project, "syntax error")
    project["main.c"].output = "int main() { return 0; }"
    run(project, "error fixed")
    project["util.o"].dependencies.append(project["release"])
    run(project, "broken graph", goals=["app", "install"])
    print(f"{len(project.cache)} results in the cache")


if __name__ == "__main__":
    main()
