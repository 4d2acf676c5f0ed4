package races

// descend reaches what a layer holds, directly or by a detour.
func (g *generator) descend(s *shape, place string, how manner) code {
	inner, path := s.inner, at(s.path, place)
	if !g.oneIn(3) {
		return inner.access(path, how)
	}
	name := g.fresh("reach")
	if !inner.isObject {
		g.choose("route", "pointer")
		return lines(name+" = &"+path, inner.access("(*"+name+")", how))
	}
	routes := []string{"alias", "returned reference", "parameter", "generic", "Callable", "generator", "recursion", "sort key", "decorator", "finally"}
	if !s.isOptional {
		routes = append(routes, "destructor", "pointer in a field")
	}
	switch g.choose("route", routes...) {
	case "alias":
		return lines(name+" = "+path, inner.access(name, how))
	case "returned reference":
		g.define(block("def "+name+"(whole: "+s.typ+") -> "+inner.typ, "return "+at(s.path, "whole")))
		return inner.access(name+"("+place+")", how)
	case "parameter":
		g.define(counting(name, "it: "+inner.typ, inner.access("it", how)))
	case "generic":
		g.define(counting(name+"[T]", "it: T", inner.access("it", how)))
	case "Callable":
		g.define(counting(name, "it: "+inner.typ, inner.access("it", how)))
		stored := g.fresh("stored")
		return lines(stored+": Callable[["+inner.typ+"], int] = "+name, "seen += "+stored+"("+path+")")
	case "generator":
		g.define(block("def "+name+"(it: "+inner.typ+") -> Iterator[int]", "seen = 0", inner.access("it", how), "yield seen"))
		return lines("seen += sum(" + name + "(" + path + "))")
	case "destructor":
		last := block("def __del__(self)", "seen = 0", inner.access("(*self.target)", how))
		g.declare("class Last"+name, "target: "+inner.typ+"*", last)
		return lines("Last" + name + "(&" + path + ")")
	case "pointer in a field":
		g.declare("struct Link"+name, "target: "+inner.typ+"*")
		return lines(name+" = Link"+name+"(&"+path+")", inner.access("(*"+name+".target)", how))
	case "sort key":
		g.define(counting(name, "it: "+inner.typ, inner.access("it", how)))
		return lines("seen += sorted([1, 2], key=lambda n: n + " + name + "(" + path + "))[0]")
	case "decorator":
		g.define(block("def with"+name+"[F](function: F) -> F", block("def wrapper(*args)", "return function(*args)"), "return wrapper"))
		g.define(lines("@with"+name, counting(name, "it: "+inner.typ, inner.access("it", how))))
	case "finally":
		g.define(counting(name, "it: "+inner.typ, block("try", "seen += 1"), block("finally", inner.access("it", how))))
	case "recursion":
		again := block("if depth > 0", "return "+name+"(it, depth - 1)")
		g.define(counting(name, "it: "+inner.typ+", depth: int = 2", again, inner.access("it", how)))
	}
	return lines("seen += " + name + "(" + path + ")")
}
