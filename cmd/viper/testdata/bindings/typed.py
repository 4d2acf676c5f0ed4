"""Mypy must accept this file. It is told to warn of an ignore that hides no error."""

import array
from typing import Optional

import kit

cart = kit.Cart("mine", size=3).add(1)
cart.total = 4
items: list[int] = list(cart)
parts: tuple[int, int] = kit.divide(7, 2)
wheel: Optional[kit.Wheel] = kit.find_wheel(1)
error: ValueError = kit.Truncated()
text: str = kit.hear(kit.Dog(4)) + kit.joined(kit.words("a b")) + kit.ask(lambda question: question.decode())
x: float = kit.middle(kit.Point(x=1, y=2)).x
kit.scale(array.array("d"), 2)

kit.add("1")  # type: ignore[arg-type]
kit.greet("a", 1, "!")  # type: ignore[misc]
kit.find_wheel(1).size  # type: ignore[union-attr]
kit.larger(kit.Wheel())  # type: ignore[arg-type]
wrong: int = cart.label()  # type: ignore[assignment]
