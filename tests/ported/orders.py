"""A limit order book with price-time priority. Prices are in cents."""

# skip: leaks (Python collects the cycles)

from __future__ import annotations

import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count, groupby, islice
from typing import Optional, Protocol


class Side(Enum):
    BUY = "buy"
    SELL = "sell"

    @property
    def opposite(self) -> Side:
        return Side.SELL if self is Side.BUY else Side.BUY


class State(Enum):
    OPEN = auto()
    FILLED = auto()
    CANCELLED = auto()


class OrderRejected(ValueError):
    pass


def money(cents: Optional[int]) -> str:
    return "market" if cents is None else f"{cents / 100:,.2f}"


@dataclass(eq=False)
class Account:
    name: str
    cash: int
    shares: int = 0
    orders: list[Order] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class Order:
    id: int
    account: Account
    side: Side
    quantity: int
    limit: Optional[int] = None
    state: State = State.OPEN
    remaining: int = field(init=False)

    def __post_init__(self) -> None:
        if self.quantity <= 0:
            raise OrderRejected(f"quantity must be positive, got {self.quantity}")
        self.remaining = self.quantity

    def __str__(self) -> str:
        return f"#{self.id} {self.account.name} {self.side.value} {self.quantity} @ {money(self.limit)}"

    @property
    def priority(self) -> tuple[int, int]:
        assert self.limit is not None, "market orders never rest in the book"
        return (-self.limit if self.side is Side.BUY else self.limit, self.id)

    def accepts(self, price: int) -> bool:
        if self.limit is None:
            return True
        return price <= self.limit if self.side is Side.BUY else price >= self.limit

    def fill(self, quantity: int, price: int) -> None:
        signed = quantity if self.side is Side.BUY else -quantity
        self.account.shares += signed
        self.account.cash -= signed * price
        self.remaining -= quantity
        if not self.remaining:
            self.state = State.FILLED


@dataclass(frozen=True)
class Trade:
    buyer: Account
    seller: Account
    quantity: int
    price: int


class Listener(Protocol):
    def __call__(self, trade: Trade) -> None: ...


class OrderBook:
    def __init__(self, *listeners: Listener) -> None:
        self.listeners = list(listeners)
        self._resting: dict[Side, list[Order]] = {side: [] for side in Side}
        self._ids = count(1)

    def submit(self, account: Account, side: Side, quantity: int, limit: Optional[int] = None) -> Order:
        if side is Side.SELL and quantity > account.shares:
            raise OrderRejected(f"{account.name} holds only {account.shares} shares")
        order = Order(next(self._ids), account, side, quantity, limit)
        account.orders.append(order)
        print(order)
        for trade in self._match(order):
            for listener in self.listeners:
                listener(trade)
        if order.remaining and limit is None:
            order.state = State.CANCELLED
        elif order.remaining:
            bisect.insort(self._resting[side], order, key=lambda o: o.priority)
        return order

    def cancel(self, order: Order) -> bool:
        if order.state is not State.OPEN:
            return False
        self._resting[order.side].remove(order)
        order.state = State.CANCELLED
        return True

    def levels(self, side: Side) -> Iterator[tuple[int | None, int]]:
        for price, orders in groupby(self._resting[side], key=lambda o: o.limit):
            yield price, sum(order.remaining for order in orders)

    def _match(self, order: Order) -> Iterator[Trade]:
        queue = self._resting[order.side.opposite]
        while order.remaining and queue:
            best = queue[0]
            if best.limit is None or not order.accepts(best.limit):
                break
            quantity = min(order.remaining, best.remaining)
            for party in (order, best):
                party.fill(quantity, best.limit)
            if best.state is State.FILLED:
                queue.pop(0)
            buy, sell = (order, best) if order.side is Side.BUY else (best, order)
            yield Trade(buy.account, sell.account, quantity, best.limit)


@dataclass
class Tape:
    trades: list[Trade] = field(default_factory=list)

    def record(self, trade: Trade) -> None:
        self.trades.append(trade)
        print(f"  {trade.seller.name} -> {trade.buyer.name}: {trade.quantity} @ {money(trade.price)}")

    def average_price(self) -> Optional[int]:
        volume = sum(t.quantity for t in self.trades)
        return sum(t.quantity * t.price for t in self.trades) // volume if volume else None


def alert_when(message: str, condition: Callable[[Trade], bool]) -> Listener:
    fired = False

    def listener(trade: Trade) -> None:
        nonlocal fired
        if not fired and condition(trade):
            fired = True
            print(f"  ALERT: {message}")

    return listener


def report(book: OrderBook, accounts: Sequence[Account]) -> None:
    for side in Side:
        top = [f"{size} @ {money(price)}" for price, size in islice(book.levels(side), 3)]
        print(f"{side.value:>4} side: {', '.join(top) or 'empty'}")
    for account in sorted(accounts, key=lambda a: a.cash, reverse=True):
        states: defaultdict[str, list[int]] = defaultdict(list)
        for order in account.orders:
            states[order.state.name.lower()].append(order.id)
        print(f"{account.name:<6}{money(account.cash):>11}{account.shares:>5}  {dict(states)}")


def main() -> None:
    ana = Account("Ana", cash=500_000, shares=200)
    bo = Account("Bo", cash=1_200_000)
    cy = Account("Cy", cash=800_000, shares=90)
    tape = Tape()
    book = OrderBook(tape.record, alert_when("above 50.50", lambda t: t.price > 5050))

    first = book.submit(ana, Side.SELL, 50, 5020)
    book.submit(cy, Side.SELL, 30, 5020)
    book.submit(ana, Side.SELL, 80, 5075)
    low_bid = book.submit(bo, Side.BUY, 40, 4950)
    book.submit(bo, Side.BUY, 25, 4990)
    report(book, [ana, bo, cy])

    book.submit(bo, Side.BUY, 100, limit=5100)
    book.submit(cy, Side.SELL, 35)
    for order in (low_bid, first):
        print(f"cancel #{order.id}:", "done" if book.cancel(order) else "too late")
    book.submit(cy, Side.BUY, 70)
    book.submit(ana, Side.BUY, 20, 5000)
    for account, side, quantity in [(bo, Side.SELL, 500), (ana, Side.BUY, 0)]:
        try:
            book.submit(account, side, quantity)
        except OrderRejected as error:
            print(f"rejected: {error}")

    report(book, [ana, bo, cy])
    if (average := tape.average_price()) is not None:
        print(f"{len(tape.trades)} trades at an average of {money(average)}")


if __name__ == "__main__":
    main()
