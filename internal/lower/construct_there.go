package lower

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
)

// preparation is code that runs after the other arguments of a call, and before its receiver is evaluated.
type preparation struct {
	call  *typed.Call
	write func()
}

// constructThere makes an object that stores its own address in the field where it will stay. What the field held
// is still there for the constructor's arguments, and ends before the constructor runs.
func (b *builder) constructThere(target *typed.Field, e *typed.Build) {
	to := b.place(target)
	makeRoom := func() {
		if b.drops(e.T) {
			b.construct(target, to.addr)
			b.put(b.fieldSite(target).live, null)
			b.onError(to.addr, func(object ir.Value) { b.abandon(e.T, object) })
		} else {
			b.end(e.T, to.addr, ir.Overwritten)
		}
		b.into(e.Base, to)
		b.put(b.variable(e.Local), to.addr).Type = e.Local.Stored()
	}
	b.beforeCall = preparation{e.Constructor(), makeRoom}
	b.stmts(e.Body)
	if b.drops(e.T) {
		b.put(b.fieldSite(target).live, to.addr)
	}
}
