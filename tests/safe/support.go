package safe

// support is code that is the same in every program that uses it.
type support struct{ source string }

var supports = []*support{closures, decorator, tokens, watcher}

// An action changes nothing when it is given 0, so that is how one is shown.
var closures = &support{`def counter(start: int) -> Callable[[int], int]:
    label = word(start)
    seen = [start]

    def advance(by: int) -> int:
        nonlocal start, label
        if by > 0:
            start = (start + by) % 97
            label = word(start)
            seen.append(by)
        return (start + len(label) + len(seen)) % 97

    return advance

def compose(f: Callable[[int], int], g: Callable[[int], int]) -> Callable[[int], int]:
    return lambda k: (f(k) + g(k)) % 97

def scaled(by: int) -> Callable[[Callable[[int], int]], Callable[[int], int]]:
    def decorate(f: Callable[[int], int]) -> Callable[[int], int]:
        return lambda k: by * f(k) % 97

    return decorate
`}

// bumpSource is the method of a Cell that serves as an action.
const bumpSource = `def bump(self, by: int) -> int:
    if by > 0:
        self.name = word(by)
        self.marks = [by, self.n]
        self.spot = Point(by)
    return (self.marks[0] + len(self.name)) % 97
`

var decorator = &support{`def traced[F](f: F) -> F:
    def wrapper(*args):
        print("called with", len(args))
        return f(*args)

    return wrapper
`}

var tokens = &support{`shared class Token:
    def __init__(self, n: int):
        self.n = n

    def __del__(self):
        print("end of", self.n)

    def leave(self, keeper: "Keeper"):
        keeper.strong = None
        print("left", self.n, keeper.seen is None)

class Keeper:
    seen: weak[Token]

    def __init__(self):
        self.seen = None
        self.strong: Token | None = None
        self.row: list[Token] = []
        self.read: Callable[[], int] | None = None

def reader(token: Token) -> Callable[[], int]:
    return lambda: token.n

def number_of(token: Token | None) -> int:
    return 0 if token is None else token.n
`}

var watcher = &support{`class Watcher:
    seen: weak[Cell]

    def __init__(self, cell: Cell):
        self.seen = cell
`}
