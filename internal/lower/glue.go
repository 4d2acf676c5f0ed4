package lower

import (
	"slices"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// chore is a job that glue does for a type.
type chore string

const (
	dropping   chore = "drop"    // (object)
	abandoning chore = "abandon" // (object): destroys the fields that a failed constructor left built
	copying    chore = "copy"    // (to, from, position)
)

type glueKey struct {
	chore
	types.Type
}

func (l *Lowerer) glueFunc(job chore, t types.Type) *ir.Func {
	key := glueKey{job, t}
	if l.glue[key] != nil {
		return l.glue[key]
	}
	name := string(job) + " " + t.String()
	f := &ir.Func{Name: l.unique(name), Display: name, Glue: true, Library: true, Subject: t}
	f.Role = ir.RoleDrop
	l.glue[key] = f
	object := addParam(f, &ir.Param{Name: "object", Of: ir.Ptr})
	if job == copying {
		f.Role = ir.RoleCopy
		addParam(f, &ir.Param{Name: "from", Of: ir.Ptr})
		addParam(f, &ir.Param{Name: "where", Of: ir.Ptr, Role: ir.Hidden})
	}
	if r, ok := t.(*types.Record); ok {
		f.Pos = r.Span.Start
	}
	f.Build = func() {
		l.Guard(f.Pos, f, func() {
			b := l.newBuilder(f)
			switch job {
			case dropping:
				b.writeDrop(t, object)
			case abandoning:
				b.writeAbandon(t, object)
			case copying:
				b.where = f.Params[2]
				b.writeCopy(t, object, f.Params[1])
			}
			b.emit(ir.OpReturn, ir.Void)
		})
	}
	return f
}

func (b *builder) callGlue(job chore, t types.Type, args ...ir.Value) {
	b.emit(ir.OpCall, ir.Void, append([]ir.Value{b.glueFunc(job, t)}, args...)...)
}

// dropDynamic destroys a virtual object, or what an interface value refers to if t is its type.
func (b *builder) dropDynamic(t types.Type, addr ir.Value) {
	number := b.get(ir.I32, addr)
	root, _ := t.(*types.Record)
	if root == nil {
		addr = b.get(ir.Ptr, b.offset(addr, 8))
	}
	if b.droppers[root] == nil {
		b.droppers[root] = &ir.Query{Name: "drop " + t.String(), Root: root, Answer: func(t types.Type) ir.Value {
			if r, ok := t.(*types.Record); ok && (root == nil || r.Inherits(root)) {
				return b.glueFunc(dropping, t)
			}
			return nil
		}}
	}
	b.emit(ir.OpDispatch, ir.Void, number, addr).Aux = b.droppers[root]
}

// copy fills raw storage with a copy of a value.
func (b *builder) copy(t types.Type, to, from place) {
	if life := b.checker.Lifecycle(t); !life.Copyable {
		b.require(no, "cannot copy a "+t.String()+": it has no __copy__, and this one is not a temporary")
	} else if life.Custom {
		b.callGlue(copying, t, to.addr, from.addr, b.position())
		b.block.Instrs[len(b.block.Instrs)-1].Type = t
	} else {
		b.copyBytes(t, to, from)
	}
}

// eachPart visits the fields or elements that the value at addr holds, and that wanted accepts.
// Within finds the same part of any such value.
func (b *builder) eachPart(t types.Type, addr ir.Value, backward bool, wanted func(types.Type) bool, visit func(t types.Type, within func(object ir.Value) ir.Value)) {
	if array, ok := t.(types.Array); ok {
		if wanted(array.Elem) {
			b.count(integer(b.word, max(array.Len, 0)), func(i ir.Value) {
				if backward {
					i = b.op(ir.OpSub, integer(b.word, array.Len-1), i)
				}
				visit(array.Elem, func(object ir.Value) ir.Value { return b.element(object, i, b.size(array.Elem)) })
			})
		}
		return
	}
	r := t.(*types.Record)
	b.checker.Place(r)
	var fields func(list []*types.Field, base int64)
	fields = func(list []*types.Field, base int64) {
		if backward {
			list = slices.Clone(list)
			slices.Reverse(list)
		}
		for _, f := range list {
			if f.Base && backward {
				fields(f.Type.(*types.Record).Fields, base+f.Offset) // its __del__ has run with the others
			} else if wanted(f.Type) {
				visit(f.Type, func(object ir.Value) ir.Value {
					return b.fieldAt(object, ir.MemberOf(r, f), integer(b.word, base+f.Offset))
				})
			}
		}
	}
	fields(r.Fields, 0)
	for _, v := range r.Variants {
		if v.Payload != nil && slices.ContainsFunc(v.Payload.Fields, func(f *types.Field) bool { return wanted(f.Type) }) {
			tag := b.load(r.Fields[0].Type, b.member(b.natural(r, addr), r, r.Fields[0]))
			b.when(b.test(ir.OpEq, tag, integer(tag.Class(), v.Tag)), func() { fields(v.Payload.Fields, 0) })
		}
	}
}

func (b *builder) writeDrop(t types.Type, object ir.Value) {
	all := func() {
		if r, ok := t.(*types.Record); ok {
			for _, del := range b.checker.Destructors(r) {
				b.invoke(del, object)
			}
		}
		for _, joins := range []bool{true, false} { // a thread may borrow the other parts
			isNow := func(part types.Type) bool { return b.drops(part) && b.checker.Lifecycle(part).Joins == joins }
			b.eachPart(t, object, true, isNow, func(part types.Type, within func(ir.Value) ir.Value) {
				b.callGlue(dropping, part, within(object))
			})
		}
	}
	if !isVirtual(t) || !b.drops(t) {
		all()
		return
	}
	// The header remembers an early destroy(), so that the object's owner does not repeat it.
	home := b.offset(object, typed.HomeField.Offset)
	b.when(b.test(ir.OpNe, b.get(ir.I32, home), integer(ir.I32, typed.HomeDead)), all)
}

func (b *builder) writeAbandon(t types.Type, object ir.Value) {
	b.eachPart(t, object, true, b.drops, func(part types.Type, within func(ir.Value) ir.Value) {
		if r, ok := part.(*types.Record); ok && r.Library || !b.checker.Lifecycle(part).Prepared {
			addr := within(object)
			b.when(b.touched(part, addr), func() { b.drop(part, addr) })
		}
	})
}

// touched tests whether any byte of a value is not zero.
func (b *builder) touched(t types.Type, addr ir.Value) ir.Value {
	seen := b.cell(ir.I8)
	b.put(seen, integer(ir.I8, 0))
	b.count(integer(b.word, b.size(t)), func(i ir.Value) {
		b.put(seen, b.op(ir.OpOr, b.get(ir.I8, seen), b.get(ir.I8, b.element(addr, i, 1))))
	})
	return b.test(ir.OpNe, b.get(ir.I8, seen), integer(ir.I8, 0))
}

func (b *builder) writeCopy(t types.Type, to, from ir.Value) {
	if isVirtual(t) {
		why := "cannot copy an object of a derived class into storage for its base " + t.String()
		b.require(b.test(ir.OpEq, b.get(ir.I32, from), ir.TypeID{Type: t}), why)
	}
	if r, ok := t.(*types.Record); ok && b.checker.Copier(r) != nil {
		made := b.invoke(b.checker.Copier(r), to, from)
		b.require(b.test(ir.OpEq, made, to), t.String()+".__copy__ must return a new object")
		return
	}
	b.copyBytes(t, b.natural(t, to), b.natural(t, from))
	if types.IsHandle(t) {
		b.invoke(b.checker.Retainer(t.(*types.Record)), to)
		return
	}
	if isVirtual(t) {
		b.put(b.offset(to, typed.HomeField.Offset), integer(ir.I32, typed.HomeFrame))
	}
	custom := func(t types.Type) bool { return b.checker.Lifecycle(t).Custom }
	b.eachPart(t, from, false, custom, func(part types.Type, within func(ir.Value) ir.Value) {
		b.copy(part, b.natural(part, within(to)), b.natural(part, within(from)))
	})
}
