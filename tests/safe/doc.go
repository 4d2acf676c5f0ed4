// Package safe makes random programs that are both safe Viper and Python, so that CPython can say what each must print.
// testdata/oracle.py gives Python what it lacks: String, interface, shared, weak, and copy() on every class.
//
// A program is a few routines that work on one small graph of objects. Names, parameters, operands and subjects refer
// into that graph while other statements, often in a callee, change it. The graph is small so that the two often meet.
//
// These rules keep a program clear of the documented differences between the languages:
//
//   - Every list and deque keeps an element, and every dict keeps its first key, so a path never fails. The children
//     of a Node are the exception, and are reached only by a loop or after a test.
//   - Only a fresh, copied or popped object is stored, so each has one owner and no copy can be told from its original.
//     A few programs break this rule on purpose, and the compiler must warn about those. Handles are stored freely.
//   - No type can lead back to itself through a handle, so there is no cycle, and every leak is a fault.
//   - Only a Token has a __del__, or is read through a weak field after it may have ended. Tokens and stored generators
//     are let go of by a statement, since the languages end a function's variables in different orders.
//   - Inside a loop over a container, nothing resizes a container of that type. Nor while a generator waits in one.
//   - No name holds a tuple, which Viper would copy, and a lambda that is no Callable captures only names that are never
//     bound again.
//   - Numbers stay small and are never negative. Text is ASCII.
package safe
