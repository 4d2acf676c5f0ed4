// Package races makes small random programs with threads, and knows of each whether it has a data race.
//
// A program is put together from independent choices:
//
//   - a shape (shape.go): a leaf such as a list (leaf.go), inside layers such as fields, elements and locks (guard.go),
//     which an access may pass through by a detour (route.go)
//   - a home (home.go), which says where the variable lives and how a thread's function reaches it
//   - a plan (plan.go, apart.go, signal.go, indirect.go, hidden.go), which says who touches the data when, and why
//     that is no race
//   - a crew (crew.go), which says how the threads start (start.go), what holds them and how they end
//
// A racy program is a sound one in which just one of those choices is spoiled. These rules keep the label true:
//
//   - Every write of a shape changes memory that every other access of it uses. So a spoiled choice is a real race.
//   - No container loses its first element, and no optional becomes None, so a sound program never panics.
//   - A thread holds one lock at a time, and waits for nothing while it does, so there is no deadlock.
//   - Only main prints, and only at its end. A thread sleeps before its work, so that a pool gives each job its own
//     thread. Otherwise the two racing accesses might be ordered by luck, and ThreadSanitizer would see nothing.
//
// ThreadSanitizer still misses some of the races, as when the atomic count of a handle happens to order the two
// accesses. So a racy program that compiles is a failure whether it reports one or not.
//
//	go test ./tests/races -v                                  # the seeds of CI; -v prints the census
//	go test ./tests/races -v -seeds 1000 -keep DIR -timeout 0 # DIR is an absolute path
package races
