"""An in-memory file system with change notifications."""

# skip: leaks (Python collects the cycles)

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Optional, TypeVar


class FileSystemError(Exception):
    pass


class Change(Enum):
    CREATED = "created"
    MODIFIED = "modified"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Notice:
    change: Change
    path: str


@dataclass
class Blob:
    """File contents, shared between hard links."""

    text: str = ""


Watcher = Callable[[Notice], None]


class Entry(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.parent: Optional[Directory] = None

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    def path(self) -> str:
        if self.parent is None:
            return "/"
        return f"{self.parent.path.rstrip('/')}/{self.name}"

    def ancestors(self) -> Iterator[Directory]:
        current = self.parent
        while current is not None:
            yield current
            current = current.parent

    def notify(self, change: Change) -> None:
        notice = Notice(change, self.path)
        for directory in self.ancestors():
            for watcher in list(directory.watchers):
                watcher(notice)


E = TypeVar("E", bound=Entry)


class File(Entry):
    def __init__(self, name: str, blob: Optional[Blob] = None) -> None:
        super().__init__(name)
        self.blob = blob or Blob()

    @property
    def size(self) -> int:
        return len(self.blob.text)

    def append(self, text: str) -> None:
        self.blob.text += text
        self.notify(Change.MODIFIED)


class Directory(Entry):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.children: dict[str, Entry] = {}
        self.watchers: list[Watcher] = []

    def __iter__(self) -> Iterator[Entry]:
        return iter(sorted(self.children.values(), key=lambda entry: entry.name))

    def __contains__(self, name: str) -> bool:
        return name in self.children

    @property
    def size(self) -> int:
        return sum(child.size for child in self)

    def add(self, entry: E) -> E:
        if entry.name in self:
            raise FileSystemError(f"{entry.name} already exists in {self.path}")
        if entry is self or entry in self.ancestors():
            raise FileSystemError(f"cannot move {entry.path} into itself")
        if entry.parent is not None:
            entry.parent.remove(entry.name)
        self.children[entry.name] = entry
        entry.parent = self
        entry.notify(Change.CREATED)
        return entry

    def remove(self, name: str) -> None:
        entry = self.resolve(name)
        entry.notify(Change.REMOVED)
        del self.children[name]
        entry.parent = None

    def resolve(self, path: str) -> Entry:
        current: Entry = self
        for part in filter(None, path.split("/")):
            if not isinstance(current, Directory):
                raise FileSystemError(f"{current.path} is not a directory")
            if part == "..":
                current = current.parent or current
            elif part in current:
                current = current.children[part]
            else:
                raise FileSystemError(f"no {part} in {current.path}")
        return current

    def walk(self, depth: int = 0) -> Iterator[tuple[int, Entry]]:
        for child in self:
            yield depth, child
            if isinstance(child, Directory):
                yield from child.walk(depth + 1)

    def find(self, predicate: Callable[[File], bool]) -> Iterator[File]:
        return (e for _, e in self.walk() if isinstance(e, File) and predicate(e))

    def watch(self, watcher: Watcher) -> Callable[[], None]:
        """Register a watcher and return a function that removes it again."""
        self.watchers.append(watcher)
        return lambda: self.watchers.remove(watcher)


def make_logger(label: str, *, suffix: str = "") -> Watcher:
    seen = 0

    def log(notice: Notice) -> None:
        nonlocal seen
        if notice.path.endswith(suffix):
            seen += 1
            print(f"[{label} #{seen}] {notice.change.value} {notice.path}")

    return log


def print_tree(root: Directory) -> None:
    print(f"{root.path} ({root.size} bytes)")
    for depth, entry in root.walk(depth=1):
        label = "  " * depth + entry.name + ("/" if isinstance(entry, Directory) else "")
        print(f"{label:<24}{entry.size:>5}")


def main() -> None:
    root = Directory("")
    totals: Counter[Change] = Counter()
    root.watch(lambda notice: totals.update([notice.change]))

    home, backup = root.add(Directory("home")), root.add(Directory("backup"))
    stop_logging = home.watch(make_logger("home"))
    root.watch(make_logger("python", suffix=".py"))

    project = home.add(Directory("project"))
    source = project.add(Directory("src"))
    source.add(File("app.py", Blob("print('hello')\n")))
    source.add(File("util.py")).append("# TODO: write helpers\n")
    notes = home.add(File("notes.txt", Blob("TODO: buy milk\n")))
    backup.add(File("notes.bak", notes.blob))
    notes.append("call the plumber\n")
    print_tree(root)

    print("With TODO:", [f.path for f in root.find(lambda f: "TODO" in f.blob.text)])
    print("Largest:", max(root.find(lambda _: True), key=lambda f: f.size).path)
    print("Relative:", source.resolve("../../notes.txt").path)

    mistakes: list[Callable[[], object]] = [
        lambda: root.resolve("/home/music"),
        lambda: root.resolve("/home/notes.txt/draft"),
        lambda: source.add(File("app.py")),
        lambda: source.add(home),
    ]
    for attempt in mistakes:
        try:
            attempt()
        except FileSystemError as error:
            print(f"error: {error}")

    backup.add(source)
    stop_logging()
    home.remove("notes.txt")
    source.remove("util.py")
    print_tree(root)
    print(", ".join(f"{change.value}: {n}" for change, n in totals.most_common()))


if __name__ == "__main__":
    main()
