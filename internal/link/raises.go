package link

import "github.com/viper/viper/internal/ir"

// Raising explores the world once more, and returns a test of whether an exception can leave one of its functions.
func (w *World) Raising() func(*ir.Func) bool {
	narrowed := newWorld(w, w.types)
	narrowed.explore(&ir.Program{}, w.Funcs)
	return narrowed.raises
}
