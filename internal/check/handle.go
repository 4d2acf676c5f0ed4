package check

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// This file makes the handles: shared[T], weak[T], Callable[…] and Iterator[T]. Each is a value that counts a block
// on the heap, as std/_shared.vp lays it out. Copying one counts once more, and destroying the last ends the block.
// Where the block's type is known only at run time, and it has no header, the handle starts with that type's number.

// handleType returns the one handle of an id.
func (k *Checker) handleType(id key, name string, kind types.RecordKind, args []types.Type, span source.Span) *types.Record {
	id = k.extend(id, kind)
	if k.structural[id] != nil {
		return k.structural[id].record()
	}
	target := types.Type(types.Uint8)
	fields := []*types.Field{{Name: "number", Type: types.Uint32}}
	if object := recordOf(args[0]); object != nil && (kind == types.Shared || kind == types.Weak) {
		target, fields = object, nil
	}
	if kind == types.Weak {
		target = types.Void
	}
	fields = append(fields, &types.Field{Name: "object", Type: pointerTo(target)})
	if len(name) > maxInstanceName {
		name = kind.String() + "[…]"
	}
	k.structural[id] = k.anonymous(name, kind, span, fields)
	r := k.structural[id].record()
	r.Args, r.Owner = args, kind != types.Weak
	return r
}

func hasNumber(handle *types.Record) bool { return len(handle.Fields) > 1 }

// handleNumber returns the number of the type that a handle's block holds.
func handleNumber(handle typed.Expr) typed.Expr {
	return part(handle, recordOf(handle.Type()).Fields[0])
}

// handlePointer returns the pointer in a handle.
func handlePointer(handle typed.Expr) *typed.Field {
	fields := recordOf(handle.Type()).Fields
	f := fields[len(fields)-1]
	return &typed.Field{Node: at(f.Type, handle.Range()), X: handle, Field: f}
}

// newHandle returns a handle that takes over a count. Number is evaluated first, and only if the handle has one.
func newHandle(t *types.Record, number, pointer typed.Expr) typed.Expr {
	made := &typed.Composite{Node: at(t, pointer.Range())}
	if isBad(pointer) {
		return pointer
	}
	if hasNumber(t) {
		made.Items = []typed.Item{{Field: t.Fields[0], Value: number}}
	}
	f := t.Fields[len(t.Fields)-1]
	made.Items = append(made.Items, typed.Item{Field: f, Value: retype(pointer, f.Type)})
	return made
}

// countWith calls a function of the library's _shared, which takes an address.
func (c *context) countWith(name string, pointer typed.Expr) typed.Expr {
	return c.callLibrary("_shared", name, pointer.Range(), retype(pointer, types.VoidPointer))
}

func (c *context) handleIsPresent(e typed.Expr) typed.Expr {
	r := recordOf(e.Type())
	switch {
	case r.Kind == types.Weak:
		return c.handleIsPresent(c.upgraded(e))
	case hasNumber(r):
		return compare("!=", handleNumber(e), intConst(types.Uint32, 0, e.Range()))
	}
	return not(isNull(handlePointer(e)))
}

func handleLifecycle(r *types.Record) typed.Lifecycle {
	isErased := r.Kind == types.Function || r.Kind == types.Iterator
	return typed.Lifecycle{Drops: true, Custom: true, Copyable: true, Borrows: isErased, Observed: r.Kind != types.Weak}
}

// glue returns a function of the run time's kind, which takes the address of a value.
func (k *Checker) glue(name string, r *types.Record, write func(c *context, value typed.Expr) steps) *typed.Func {
	c := k.declaring(k.library("builtins").scope, nil)
	f := c.helper(name+" "+r.Name, k.keyOf(r), []types.Type{pointerTo(r)}, types.Void, r.Span, func(c *context, args []typed.Expr) steps {
		return write(c, trusted(args[0]))
	})
	f.Library, f.Inline = true, true
	return f
}

// Retainer returns a function that takes the address of a handle, and counts one more.
func (k *Checker) Retainer(r *types.Record) *typed.Func {
	return k.glue("retain", r, func(c *context, handle typed.Expr) steps {
		return steps{eval(c.countWith(pick(r.Kind == types.Weak, "retain_weak", "retain"), handlePointer(handle)))}
	})
}

// releaser returns the destructor of a handle.
func (k *Checker) releaser(r *types.Record) *typed.Func {
	return k.glue("release", r, func(c *context, handle typed.Expr) steps {
		if r.Kind == types.Weak {
			return steps{eval(c.countWith("release_weak", handlePointer(handle)))}
		}
		return steps{when(c.countWith("release", handlePointer(handle)), eval(c.endBlock(handle)))}
	})
}

// endBlock destroys what a handle's block holds, as the type that it has at run time.
func (c *context) endBlock(handle typed.Expr) typed.Expr {
	r, pointer := recordOf(handle.Type()), handlePointer(handle)
	object := recordOf(pointer.Field.Type.(types.Pointer).Elem)
	c.link(pointer.Field.Type.(types.Pointer).Elem)
	if object != nil && !object.Virtual {
		return directCall(c.ender(object), r.Span, pointer)
	}
	call := directCall(&typed.Func{Name: "end", Result: types.Void}, r.Span, pointer)
	if object != nil {
		call.Number = part(trusted(pointer), typed.NumberField)
	} else {
		call.Number = handleNumber(handle)
	}
	answer := func(t types.Type) typed.Expr { return funcAnswer(c.ender(recordOf(t))) }
	if r.Kind != types.Shared {
		call.Query = c.boxQuery("end", r, func(box *named) typed.Expr { return answer(box.typ) })
		return call
	}
	mayHold := c.mayHold(r.Args[0])
	call.Query = c.query("end", c.keyOf(r), object, func(t types.Type) typed.Expr {
		if recordOf(t) == nil || !mayHold(t) {
			return nil
		}
		return answer(t)
	})
	return call
}

// ender returns a function that destroys and frees a block that holds exactly one type.
func (k *Checker) ender(r *types.Record) *typed.Func {
	f := k.glue("end", r, func(c *context, object typed.Expr) steps {
		var s steps
		if g := k.named[r].generator; g != nil {
			s.add(eval(directCall(k.closer(g), r.Span, addr(object))))
		}
		end := c.libraryInstance("_shared", "end", r.Span, r)
		return append(s, eval(c.apply(end, arguments(addr(object)), r.Span, nil)))
	})
	f.Inline, f.NoInline = false, true
	return f
}

// box is a type that only the block of a Callable or of an Iterator holds.
type box struct {
	handle *types.Record
	entry  func() *typed.Func // calls it, or steps it
}

// boxQuery returns a question about the types that one handle's block may hold.
func (k *Checker) boxQuery(name string, handle *types.Record, answer func(*named) typed.Expr) *typed.Query {
	id := k.keyOf(handle, name, types.Function)
	if k.memo.queries[id] == nil {
		k.memo.queries[id] = &typed.Query{Name: name + " " + handle.Name, Answer: func(t types.Type) typed.Expr {
			if n := k.named[t]; n != nil && n.box != nil && n.box.handle == handle {
				return answer(n)
			}
			return nil
		}}
	}
	return k.memo.queries[id]
}

// entryQuery finds the function that calls, or steps, what a handle holds.
func (k *Checker) entryQuery(handle *types.Record) *typed.Query {
	return k.boxQuery("call", handle, func(n *named) typed.Expr { return funcAnswer(n.box.entry()) })
}

// boxed moves a value to a block of its own, and returns the handle. Prepare, if given, works on it there.
func (c *context) boxed(value typed.Expr, prepare func(s *steps, held typed.Expr)) typed.Expr {
	t, span := value.Type(), value.Range()
	size, ok := c.sizeOf(t, span)
	if !ok {
		return c.bad(span)
	}
	handle, number := c.named[t].box.handle, &typed.TypeID{Node: at(types.Uint32, span), Of: t, Live: true}
	captured := recordOf(c.boxContents(t))
	if size == 0 && (captured == nil || len(captured.Fields) == 0) {
		return c.after(value, newHandle(handle, number, null(types.VoidPointer, span)))
	}
	// The value is whole before the handle is, so that nothing can raise while the block is empty.
	var s steps
	aside := trusted(c.keep(&s, addr(&typed.Forget{Node: at(t, span), X: value})))
	storage := c.callLibrary("_shared", "allocate", span, c.sizeConst(t, span), c.alignConst(t, span), crosses(t, span))
	storage = c.traced(storage, c.boxContents(t))
	return s.then(c.building(newHandle(handle, number, storage), func(s *steps, made typed.Expr) {
		held := trusted(retype(handlePointer(made), pointerTo(t)))
		s.add(&typed.Assign{Span: span, Target: held, Value: &typed.Take{Node: at(t, span), X: aside}, Mode: typed.Fill})
		if prepare != nil {
			prepare(s, held)
		}
	}))
}

// crosses returns whether several threads may count an object of type t. Package own knows.
func crosses(t types.Type, span source.Span) typed.Expr {
	return &typed.Primitive{Node: at(types.Bool, span), Op: ir.OpCrosses, Of: t}
}

// boxContents returns the type of what a box holds. A Callable's box only wraps that.
func (c *context) boxContents(t types.Type) types.Type {
	if c.named[t].generator != nil {
		return t
	}
	return recordOf(t).Fields[0].Type
}

// traced returns the address of a new counted object. Under --leaks the library learns its type, to search for cycles.
func (c *context) traced(object typed.Expr, t types.Type) typed.Expr {
	if !c.Leaks || c.Freestanding {
		return object
	}
	span := object.Range()
	return c.apply(c.libraryInstance("_cycles", "note", span, t), arguments(object), span, nil)
}

// letGo makes the handles among some variables None, since their names have ended.
func (c *context) letGo(list ...*variable) (s steps) {
	for _, v := range list {
		if types.IsHandle(v.typ) && v.cell == nil && !v.isCapture {
			s.add(set(v.place(v.span), c.zeroValue(v.typ, v.span)))
		}
	}
	return s
}
