package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// template is everyday code: records, classes, an interface, containers, text and exceptions.
const template = `
struct Item:
    """One line of an order."""

    code: uint32
    count: int
    price: int
    flags: uint8 | t.Bit[3]


enum State:
    OPEN, PAID, SENT


interface Priced:
    def total(self) -> int


virtual class Rule:
    def apply(self, amount: int) -> int:
        return amount


class Discount(Rule):
    def __init__(self, percent: int):
        self.percent = percent

    def apply(self, amount: int) -> int:
        return amount - amount * self.percent // 100


class Order:
    items: list[Item]
    state: State
    owner: String
    last: int*

    def add(self, code: uint32, count: int, price: int = 1):
        if count <= 0:
            raise ValueError(f"{count} of {code} cannot be ordered")
        self.items.append(Item(code, count, price))

    def total(self) -> int:
        return subtotal(self)

    def advance(self):
        match self.state:
            case State.OPEN:
                self.state = State.PAID
            case State.PAID | State.SENT:
                self.state = State.SENT


def subtotal(order: Order) -> int:
    total = 0
    for item in order.items:
        total += item.count * item.price
    return total


def charge(thing: Priced, rule: Rule) -> int:
    return max(rule.apply(thing.total()), 0)


def checksum(data: slice[uint8]) -> uint32:
    low: uint32 = 1
    high: uint32 = 0
    for byte in data:
        low = (low + byte) % 65521
        high = (high + low) % 65521
    return high << 16 | low


def histogram(order: Order) -> dict[int, int]:
    counts: dict[int, int] = {}
    for item in order.items:
        if item.price in counts:
            counts[item.price] += item.count
        else:
            counts[item.price] = item.count
    return counts


def run(seed: int) -> int:
    order = Order()
    order.owner = f"customer {seed}"
    for i in range(8):
        try:
            order.add(checksum(bytes_of(i)), (seed + i) % 5, price=i * 3)
        except ValueError as error:
            print(order.owner, error)
    while order.state != State.SENT:
        order.advance()
    prices = [item.price for item in order.items if item.count > 1]
    return charge(order, Discount(10)) + len(histogram(order)) + sum(prices)`

var declared = regexp.MustCompile(`\b(Item|State|Priced|Rule|Discount|Order|subtotal|charge|checksum|histogram|run)\b`)

// module repeats the template under new names, so that each copy has its own instances of the library's generics.
func module(n int) string {
	text := template[1:] + "\n"
	if n > 0 {
		text = fmt.Sprintf("import m%d\n\n%s + m%[1]d.run(seed)\n", n-1, template)
	}
	for i := 1; i < *moduleLines/strings.Count(template, "\n"); i++ {
		text += "\n" + declared.ReplaceAllString(template, fmt.Sprint("${1}", i)) + "\n"
	}
	return text
}

func writeProject(folder string, lines int) (modules, total int) {
	write := func(name, text string) {
		total += strings.Count(text, "\n")
		check(os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	for ; modules == 0 || total < lines; modules++ {
		write(fmt.Sprintf("m%d.vp", modules), module(modules))
	}
	write("main.vp", fmt.Sprintf("import m%d\n\n\ndef main():\n    print(m%[1]d.run(1))\n", modules-1))
	return modules, total
}
