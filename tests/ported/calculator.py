"""A calculator with variables, built-in functions and helpful errors."""

from __future__ import annotations

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile
from typing import Final, NamedTuple, Optional, TypeAlias

Environment: TypeAlias = dict[str, float]

OPERATORS: Final[dict[str, Callable[[float, float], float]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
}
PRECEDENCE: Final = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
FUNCTIONS: Final[dict[str, Callable[[list[float]], float]]] = {
    "sqrt": lambda xs: root(xs[0]),
    "hypot": lambda xs: math.hypot(xs[0], xs[1]),
    "max": lambda xs: max(xs),
}


def root(x: float) -> float:
    if x < 0:
        raise ValueError("math domain error")
    return math.sqrt(x)


class CalcError(Exception):
    def __init__(self, message: str, column: Optional[int] = None) -> None:
        super().__init__(message)
        self.column = column


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()
    SYMBOL = auto()
    END = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    column: int


def tokenize(source: str) -> Iterator[Token]:
    position = 0
    while position < len(source):
        text = source[position]
        if text.isdigit():
            text = "".join(takewhile(lambda c: c.isdigit() or c == ".", source[position:]))
            if text.count(".") > 1:
                raise CalcError(f"malformed number {text!r}", position)
            yield Token(Kind.NUMBER, text, position)
        elif text.isalpha():
            text = "".join(takewhile(str.isalnum, source[position:]))
            yield Token(Kind.NAME, text, position)
        elif text in OPERATORS or text in "(),=":
            yield Token(Kind.SYMBOL, text, position)
        elif not text.isspace():
            raise CalcError(f"unexpected character {text!r}", position)
        position += len(text)
    yield Token(Kind.END, "end of input", position)


class Node(ABC):
    @abstractmethod
    def evaluate(self, env: Environment) -> float: ...


@dataclass(frozen=True)
class Number(Node):
    value: float

    def evaluate(self, env: Environment) -> float:
        return self.value


@dataclass(frozen=True)
class Variable(Node):
    name: str

    def evaluate(self, env: Environment) -> float:
        try:
            return env[self.name]
        except KeyError:
            raise CalcError(f"undefined variable {self.name!r}") from None


@dataclass(frozen=True)
class Binary(Node):
    symbol: str
    left: Node
    right: Node

    def evaluate(self, env: Environment) -> float:
        left, right = self.left.evaluate(env), self.right.evaluate(env)
        if self.symbol == "/" and right == 0:
            raise CalcError("division by zero")
        return OPERATORS[self.symbol](left, right)


@dataclass(frozen=True)
class Call(Node):
    name: str
    args: list[Node]

    def evaluate(self, env: Environment) -> float:
        function = FUNCTIONS.get(self.name)
        if function is None:
            raise CalcError(f"unknown function {self.name!r}")
        values = [arg.evaluate(env) for arg in self.args]
        try:
            return function(values)
        except (TypeError, ValueError) as error:
            raise CalcError(f"bad arguments for {self.name}: {values}") from error


@dataclass(frozen=True)
class Assign(Node):
    name: str
    value: Node

    def evaluate(self, env: Environment) -> float:
        env[self.name] = result = self.value.evaluate(env)
        return result


class Parser:
    def __init__(self, source: str) -> None:
        self._tokens = tokenize(source)
        self.current = next(self._tokens)

    def advance(self) -> Token:
        token, self.current = self.current, next(self._tokens, self.current)
        return token

    def accept(self, text: str) -> Optional[Token]:
        return self.advance() if self.current.text == text else None

    def expect(self, text: str) -> None:
        if self.accept(text) is None:
            raise CalcError(f"expected {text!r}", self.current.column)

    def statement(self) -> Node:
        node = self.expression()
        if isinstance(node, Variable) and self.accept("="):
            node = Assign(node.name, self.expression())
        if self.current.kind is not Kind.END:
            raise CalcError(f"unexpected {self.current.text}", self.current.column)
        return node

    def expression(self, minimum: int = 1) -> Node:
        left = self.atom()
        while (level := PRECEDENCE.get(self.current.text, 0)) >= minimum:
            symbol = self.advance().text
            left = Binary(symbol, left, self.expression(level if symbol == "^" else level + 1))
        return left

    def atom(self) -> Node:
        token = self.advance()
        match token.kind:  # warning: this match misses
            case Kind.NUMBER:
                return Number(float(token.text))
            case Kind.NAME if self.accept("("):
                args = [self.expression()]
                while self.accept(","):
                    args.append(self.expression())
                self.expect(")")
                return Call(token.text, args)
            case Kind.NAME:
                return Variable(token.text)
            case Kind.SYMBOL if token.text == "-":
                return Binary("-", Number(0.0), self.expression(PRECEDENCE["^"]))
            case Kind.SYMBOL if token.text == "(":
                inner = self.expression()
                self.expect(")")
                return inner
        raise CalcError(f"unexpected {token.text}", token.column)


def main() -> None:
    env: Environment = {"pi": math.pi}
    session = [
        "1 + 2 * 3",
        "2 ^ 3 ^ 2",
        "-2 ^ 2",
        "r = 2.5",
        "area = pi * r ^ 2",
        "max(hypot(3, 4), sqrt(area), 1)",
        "1 / (r - 2.5)",
        "width * 2",
        "sqrt(-1)",
        "cos(0)",
        "(1 + 2",
        "3 $ 4",
        "1.2.3",
        "4 *",
    ]
    for line in session:
        print(f"> {line}")
        try:
            value = Parser(line).statement().evaluate(env)
        except CalcError as error:
            if error.column is not None:
                print(" " * (error.column + 2) + "^")
            print(f"  error: {error}")
        else:
            print(f"  {value:g}")
    print("Variables:", ", ".join(f"{k}={v:.3f}" for k, v in sorted(env.items())))


if __name__ == "__main__":
    main()
