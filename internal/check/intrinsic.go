package check

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/lint"
	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
	"github.com/viper/viper/internal/typed"
	"github.com/viper/viper/internal/types"
)

// intrinsics are what the standard library needs of the compiler, as docs/library-protocol.md lists them.
func intrinsics() map[string]builtinFunc {
	question := func(name string, answer func(*context, types.Type, source.Span) bool) builtinFunc {
		return ofOneType(name, func(c *context, t types.Type, span source.Span) typed.Expr {
			return boolConst(answer(c, t, span), span)
		})
	}
	return map[string]builtinFunc{
		"__needs_drop__":  question("__needs_drop__", func(c *context, t types.Type, _ source.Span) bool { return c.Lifecycle(t).Drops }),
		"__copyable__":    question("__copyable__", func(c *context, t types.Type, _ source.Span) bool { return c.Lifecycle(t).Copyable }),
		"__iterable__":    question("__iterable__", func(c *context, t types.Type, span source.Span) bool { return c.itemType(t, span) != nil }),
		"__ordered__":     question("__ordered__", func(c *context, t types.Type, _ source.Span) bool { return c.hasOrder(t) }),
		"__is_raw__":      question("__is_raw__", func(_ *context, t types.Type, _ source.Span) bool { return rawPositions([]types.Type{t}) != nil }),
		"__is_exported__": question("__is_exported__", func(c *context, t types.Type, _ source.Span) bool { return c.isExportedClass(t) }),
		"__captures__":    ofOneType("__captures__", (*context).captureList),
		"__role__": ofOneType("__role__", func(_ *context, t types.Type, span source.Span) typed.Expr {
			return textConst(string(types.RoleOf(t)), span)
		}),
		"__heap__": ofOneValue("__heap__", func(c *context, made typed.Expr) typed.Expr { return c.allocate(made, nil, made.Range()) }),
		"__take__": ofOneValue("__take__", func(c *context, p typed.Expr) typed.Expr {
			return &typed.Take{Node: at(elemOf(p.Type()), p.Range()), X: c.rawTarget(p), Reused: c.reusesStorage()}
		}),
		"__drop__": ofOneValue("__drop__", func(c *context, p typed.Expr) typed.Expr {
			why := pick(c.reusesStorage(), ir.Overwritten, ir.Expired)
			return steps{&typed.Drop{Span: p.Range(), X: c.rawTarget(p), Why: why}}.done(p.Range())
		}),
		"__destroy__": ofOneValue("__destroy__", func(c *context, p typed.Expr) typed.Expr {
			return steps{&typed.Drop{Span: p.Range(), X: c.rawTarget(p), Why: ir.Destroyed}}.done(p.Range())
		}),
		"__trusted__": ofOneValue("__trusted__", func(c *context, p typed.Expr) typed.Expr { return c.rawTarget(p) }),
		"__seldom__": ofOneValue("__seldom__", func(c *context, test typed.Expr) typed.Expr {
			return &typed.Unary{Node: at(types.Bool, test.Range()), Op: "seldom", X: c.truth(test)}
		}),
		"__key__": ofOneValue("__key__", func(c *context, key typed.Expr) typed.Expr {
			if p, ok := key.Type().(types.Pointer); ok && p.Raw == types.RawInLibrary {
				return deref(key)
			}
			return key
		}),
		"__target__": ofOneValue("__target__", func(c *context, wrapper typed.Expr) typed.Expr {
			if isInterface(objectType(wrapper.Type())) {
				return c.unwrapped(wrapper)
			}
			return addr(c.unwrapped(wrapper))
		}),
		"__parameters__": ofOneType("__parameters__", func(c *context, t types.Type, span source.Span) typed.Expr {
			args := c.signatureIn(t, span)
			return c.typeExpr(spec{typ: c.tupleType(args[:len(args)-1], span)}, span)
		}),
		"__result__": ofOneType("__result__", func(c *context, t types.Type, span source.Span) typed.Expr {
			args := c.signatureIn(t, span)
			return c.typeExpr(spec{typ: args[len(args)-1], isParameter: true}, span)
		}),
		"__sqrt__": ofOneValue("__sqrt__", func(c *context, x typed.Expr) typed.Expr {
			x = c.convert(x, commonType(x.Type(), types.Float32))
			return &typed.Unary{Node: at(x.Type(), x.Range()), Op: "sqrt", X: x}
		}),
		"__put__": fixedArity("__put__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			target := c.rawTarget(c.value(args[0], nil))
			value := c.owned(c.convert(c.expr(args[1], target.Type()), target.Type()))
			return steps{&typed.Assign{Span: span, Target: target, Value: value, Mode: typed.Fill}}.done(span)
		}),
		"__vacate__": fixedArity("__vacate__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			return steps{&typed.Vacated{Span: span, X: c.value(args[0], nil), Count: c.amount(args[1])}}.done(span)
		}),
		"__moved__":       motion("__moved__", ir.MovedOut),
		"__reordered__":   motion("__reordered__", ir.Reordered),
		"__reallocated__": motion("__reallocated__", ir.Reallocated),
		"__swap__": fixedArity("__swap__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			return steps{&typed.Swap{Span: span, X: c.rawTarget(c.value(args[0], nil)), Y: c.rawTarget(c.value(args[1], nil))}}.done(span)
		}),
		"__payload__": fixedArity("__payload__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			x := c.value(args[0], nil)
			i, _ := c.count(args[1], "a variant's index")
			if r := recordOf(x.Type(), types.Renum); r != nil && i < int64(len(r.Variants)) {
				return payloadOf(x, r.Variants[i])
			}
			return c.fail("type", span, "%s has no such variant", x.Type())
		}),
		"__dynamic__": (*context).dynamicCall,
		"__atomic__":  (*context).atomicCall,
		"__lanes__":   (*context).lanesCall,
		"__crosses__": ofOneType("__crosses__", func(_ *context, t types.Type, span source.Span) typed.Expr { return crosses(t, span) }),
		"__perform__": ofOneValue("__perform__", (*context).perform),
		"__detach__":  fixedArity("__detach__", 0, (*context).detachException),
		"__rethrow__": ofOneValue("__rethrow__", func(_ *context, p typed.Expr) typed.Expr {
			return steps{&typed.Raise{Span: p.Range(), X: p}}.done(p.Range())
		}),
		"__launch__":     fixedArity("__launch__", 1, (*context).launch),
		"__end_thread__": fixedArity("__end_thread__", 0, (*context).endThreadLocals),
		"__pause__":      primitive("__pause__", ir.OpPause, types.Void, 0),
		"__advance__":    primitive("__advance__", ir.OpAdvance, types.Bool, 1),
		"__threaded__":   primitive("__threaded__", ir.OpCrosses, types.Bool, 0),
		"__defines__": fixedArity("__defines__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			name, _ := c.constantText(args[1], "the name")
			return c.defines(c.object(c.value(args[0], nil)), name, span)
		}),
		"__unless_shared__": fixedArity("__unless_shared__", 2, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			message, _ := c.constantText(args[1], "the message")
			c.Share(c.errorf("assert", span, "%s", message), c.typ(args[0]))
			return steps{}.done(span)
		}),
		"__warning__": fixedArity("__warning__", 1, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
			message, _ := c.constantText(args[0], "the message")
			c.warnOnce(c.keyOf(message), c.usersSpan(span), "%s", message)
			return steps{}.done(span)
		}),
	}
}

// primitive is an intrinsic that is one instruction.
func primitive(name string, op ir.Op, result types.Type, arity int) builtinFunc {
	return fixedArity(name, arity, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
		e := &typed.Primitive{Node: at(result, span), Op: op}
		for _, x := range args {
			e.Args = append(e.Args, c.value(x, nil))
		}
		return e
	})
}

// reusesStorage reports whether the function empties storage for unsafe code, whose raw pointers must stay there.
func (c *context) reusesStorage() bool { return c.fn.Role == ir.RoleUnsafe }

// motion is an intrinsic that takes where some values are now, where they were, and their count.
func motion(name string, how ir.Motion) builtinFunc {
	return fixedArity(name, 3, func(c *context, args []syntax.Expr, span source.Span) typed.Expr {
		moved := &typed.Moved{Span: span, To: c.value(args[0], nil), From: c.value(args[1], nil), Count: c.amount(args[2]), How: how}
		return steps{moved}.done(span)
	})
}

func (c *context) amount(x syntax.Expr) typed.Expr {
	return c.convert(c.value(x, c.word(true)), c.word(true))
}

func (c *context) rawTarget(p typed.Expr) typed.Expr {
	if e := c.target(p, p.Range()); isBad(e) || !isDataPointer(p.Type()) {
		return e
	}
	return trusted(p)
}

func (c *context) dynamicCall(call *syntax.Call, _ types.Type) typed.Expr {
	if !c.arity(call, "__dynamic__", 2, len(call.Args)+2) {
		return c.bad(call.Span)
	}
	ref, ok := c.expr(call.Args[0].Value, nil).(*funcRef)
	subject := c.object(c.value(call.Args[1].Value, nil))
	var extra []typed.Expr
	for _, arg := range call.Args[2:] {
		e := c.storable(c.expr(arg.Value, nil))
		if types.IsClass(e.Type()) {
			e = addr(e)
		}
		extra = append(extra, e)
	}
	if isBad(subject) || isBad(extra...) {
		return c.bad(call.Span)
	} else if !ok || !isDynamic(subject.Type()) {
		return c.fail("type", call.Span, "__dynamic__ takes a function, and an interface value or a virtual object")
	}
	result := types.Type(types.Void)
	if x := ref.decl.syntax.Result; x != nil {
		result = c.in(ref.decl.scope).typ(x)
	}
	id := c.keyOf(ref.decl, subject.Type())
	return c.dispatchOn(c.box(subject, c.any), ref.decl.name(), id, extra, result, call.Span, c.mayHold(subject.Type()),
		func(c *context, value typed.Expr, extra []typed.Expr) steps {
			return c.yielding(c.apply(ref, arguments(append([]typed.Expr{value}, extra...)...), call.Span, nil), call.Span)
		})
}

// asm checks c.Asm("template", outputs=[("=r", x)], inputs=[("r", y)], clobbers=["memory"]).
func (c *context) asm(call *syntax.Call, _ types.Type) typed.Expr {
	var params []*syntax.Param
	for _, name := range []string{"template", "outputs", "inputs", "clobbers"} {
		params = append(params, &syntax.Param{Name: nameAt(name, call.Span), Default: call})
	}
	params[0].Default = nil
	bound, ok := c.match("c.Asm", params, call.Args, call.Span)
	if !ok {
		return c.bad(call.Span)
	}
	c.noteUnsafe(lint.Assembly, call.Span)
	e := &typed.Asm{Node: at(types.Void, call.Span), Asm: &ir.Asm{Pos: call.Start}}
	for _, a := range bound {
		items, isList := sequenceItems(a.syntax)
		if a.param == 0 {
			e.Asm.Template, _ = c.constantText(a.syntax, "the template")
		} else if !isList {
			c.errorf("type", a.syntax.Range(), "the %s of c.Asm are written as a list", params[a.param].Name.ID)
		}
		for _, item := range items {
			switch a.param {
			case 1:
				c.asmOperand(item, true, &e.Asm.Outputs, &e.Outputs)
			case 2:
				c.asmOperand(item, false, &e.Asm.Inputs, &e.Inputs)
			case 3:
				clobber, _ := c.constantText(item, "a clobber")
				e.Asm.Clobbers = append(e.Asm.Clobbers, clobber)
			}
		}
	}
	for _, operand := range slices.Concat(e.Outputs, e.Inputs) {
		c.noteReinterpreted(operand.Type())
	}
	return e
}

func (c *context) asmOperand(x syntax.Expr, isOutput bool, constraints *[]ir.AsmOperand, operands *[]typed.Expr) {
	pair, _ := sequenceItems(x)
	if len(pair) != 2 {
		c.errorf("type", x.Range(), `an operand of c.Asm is a constraint and a value, as in ("r", x)`)
		return
	}
	constraint, known := c.constantText(pair[0], "a constraint")
	e := c.decayed(c.storable(c.expr(pair[1], nil)))
	switch {
	case !known || isBad(e):
	case isOutput != (strings.HasPrefix(constraint, "=") || strings.HasPrefix(constraint, "+")):
		c.errorf("type", pair[0].Range(), "the constraint of an output, and of nothing else, starts with = or +")
	case types.IsAggregate(e.Type()):
		c.errorf("type", e.Range(), "an operand of c.Asm is a number or a pointer, not a %s", e.Type())
	case !isOutput || c.writable(e) && !isBad(c.address(e, nil, e.Range())):
		*constraints, *operands = append(*constraints, ir.AsmOperand{Constraint: constraint}), append(*operands, e)
	}
}
