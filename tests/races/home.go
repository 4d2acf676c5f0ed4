package races

import "strings"

// pause keeps a thread from ending before the others have started.
const pause = "time.sleep(0.01)"

// home is where a program's variables live, and so how the functions of its threads reach them.
type home struct {
	g                     *generator
	kind                  string
	parameters, arguments []string
	rebound               []string // the variables that an access may assign
}

func (g *generator) home() *home {
	return &home{g: g, kind: g.choose("home", "global", "parameter", "captured")}
}

// lendable gives a shape that a variable of this home can have.
func (h *home) lendable(s *shape) *shape {
	if h.kind == "parameter" {
		return h.g.asObject(s)
	}
	return s
}

// add declares a variable, which has the same name in main and in every thread.
func (h *home) add(name string, s *shape) {
	g, declaration := h.g, name+": "+s.typ+" = "+s.initial
	if !s.isObject {
		h.rebound = append(h.rebound, name)
	}
	switch h.kind {
	case "global":
		g.globals = append(g.globals, declaration)
		if !s.isObject {
			g.locals = append(code{"global " + name}, g.locals...)
		}
	case "thread_local":
		g.globals = append(g.globals, "thread_local "+declaration)
		if !s.isObject {
			g.locals = append(code{"global " + name}, g.locals...)
		}
	case "parameter":
		h.parameters = append(h.parameters, name+": "+s.typ)
		h.arguments = append(h.arguments, name)
		fallthrough
	default:
		g.locals = append(g.locals, declaration)
	}
}

// job is a call for a thread to make.
type job struct {
	function              string
	parameters, arguments []string
	isNested              bool // in main
}

// job defines a function that reaches the variables, and takes some more parameters first.
func (h *home) job(body code, more ...string) job {
	g := h.g
	j := job{function: g.fresh("work"), parameters: append(more, h.parameters...), arguments: h.arguments, isNested: h.kind == "captured"}
	if len(h.rebound) > 0 {
		word := "global "
		if j.isNested {
			word = "nonlocal "
		}
		body = lines(word+strings.Join(h.rebound, ", "), body)
	}
	g.defineBeside(j, counting(j.function, strings.Join(j.parameters, ", "), body))
	return j
}

// given fills in the parameters that the home does not.
func (j job) given(arguments ...string) job {
	j.arguments = append(arguments, j.arguments...)
	return j
}

// defineBeside defines a function where it can call a job's.
func (g *generator) defineBeside(j job, function code) {
	if j.isNested {
		g.locals = append(g.locals, function...)
	} else {
		g.define(function)
	}
}

// forwarded is the names of a job's parameters.
func (j job) forwarded() (names []string) {
	for _, parameter := range j.parameters {
		name, _, _ := strings.Cut(parameter, ":")
		names = append(names, name)
	}
	return names
}

// callable is the type of a function that has a job's parameters.
func (j job) callable(result string) string {
	var types []string
	for _, parameter := range j.parameters {
		_, typ, _ := strings.Cut(parameter, ": ")
		types = append(types, typ)
	}
	return "Callable[[" + strings.Join(types, ", ") + "], " + result + "]"
}

func call(function string, arguments ...string) string {
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

func spawning(starter, function string, arguments []string) string {
	return call(starter, append([]string{function}, arguments...)...)
}
