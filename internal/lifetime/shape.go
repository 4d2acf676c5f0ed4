package lifetime

import (
	"slices"

	"github.com/viper/viper/internal/layout"
	"github.com/viper/viper/internal/types"
)

// This file says where the values of a type keep their pointers.

const (
	maxPaths      = 32
	maxContainers = 2 // on one path
	dataOffset    = 8 // of an interface value's second word
)

// step is an offset, and the type that the pointer there leads to.
type step struct {
	offset int64
	typ    types.Type
}

// path leads from the start of a value, through the elements of containers, to a pointer.
type path struct {
	containers []step
	step
}

func (p *program) size(t types.Type) int64 { return layout.Size(p.target, t) }

// pointeeOf returns what a pointer of a type leads to, or nil if that is unknown.
func pointeeOf(t types.Type) types.Type {
	if pointer, ok := t.(types.Pointer); ok && pointer.Elem != types.Void {
		return pointer.Elem
	} else if t == types.Str {
		return types.Char
	}
	return nil
}

func isDataPointer(t types.Type) bool {
	_, ok := t.(types.Pointer)
	return ok || t == types.Str
}

// isContainer reports whether the pointers of a record lead to storage that it owns.
func (p *program) isContainer(r *types.Record) bool {
	return r.Library && !r.Virtual && p.lifecycle(r).Drops
}

func (p *program) pathsOf(t types.Type) []path {
	paths, known := p.paths[t]
	if !known {
		p.addPaths(&paths, t, nil, 0)
		p.paths[t] = paths
	}
	return paths
}

func (p *program) addPaths(paths *[]path, t types.Type, containers []step, offset int64) {
	if len(*paths) >= maxPaths {
		return
	}
	switch t := t.(type) {
	case types.Array:
		p.addPaths(paths, t.Elem, containers, offset)
	case types.Slice:
		*paths = append(*paths, path{containers, step{offset, t.Elem}})
	case *types.Interface:
		*paths = append(*paths, path{containers, step{offset + dataOffset, nil}})
	case *types.Record:
		// The library's one union is inside String, which is too common to be worth following for its allocator.
		if t.Kind == types.Union && t.Library || !t.Library && !p.mayRefer(t) {
			return
		}
		for _, f := range fieldsOf(t) {
			if pointer, ok := f.Type.(types.Pointer); !ok || !p.isContainer(t) {
				p.addPaths(paths, f.Type, containers, offset+f.Offset)
			} else if len(containers) < maxContainers && p.lifecycle(pointer.Elem).Borrows {
				p.addPaths(paths, pointer.Elem, append(slices.Clip(containers), step{offset + f.Offset, pointer.Elem}), 0)
			}
		}
	default:
		if isDataPointer(t) {
			*paths = append(*paths, path{containers, step{offset, pointeeOf(t)}})
		}
	}
}

// mayRefer reports whether a record can hold a pointer. A container in it may hold an allocator.
func (p *program) mayRefer(r *types.Record) bool {
	life := p.lifecycle(r)
	return life.Borrows || life.Drops
}

func fieldsOf(r *types.Record) []*types.Field {
	fields := slices.Clip(r.Fields)
	for _, v := range r.Variants {
		if v.Payload != nil {
			fields = append(fields, v.Payload.Fields...)
		}
	}
	return fields
}

// fold maps an offset in a region to the same place in the first element of each array around it, which
// stands for them all. It gives somewhere for storage that was not declared to hold pointers.
func (p *program) fold(t types.Type, offset int64) (folded int64, inArray bool) {
	if t == nil || offset == somewhere {
		return offset, false
	}
	// Past the end of a record lies a derived class's field or a flexible member, and of anything else the next element.
	if _, isRecord := t.(*types.Record); !isRecord {
		if size := p.size(t); size > 0 && (offset < 0 || offset >= size) {
			offset, inArray = (offset%size+size)%size, true
		}
	}
	for start := int64(0); ; {
		switch inner := t.(type) {
		case types.Array:
			if size := p.size(inner.Elem); size > 0 {
				offset = start + (offset-start)%size
			}
			t, inArray = inner.Elem, true
		case *types.Record:
			f := p.fieldAt(inner, offset-start)
			if f == nil {
				return offset, inArray
			}
			t, start = f.Type, start+f.Offset
		case types.Basic:
			if inner != types.Str {
				return somewhere, inArray
			}
			return offset, inArray
		default:
			return offset, inArray
		}
	}
}

// fieldAt returns the field that covers an offset, if there is an array in it.
func (p *program) fieldAt(r *types.Record, offset int64) *types.Field {
	if r.Kind == types.Union || !p.hasArray(r) {
		return nil
	}
	for _, f := range r.Fields {
		array, _ := f.Type.(types.Array)
		if offset >= f.Offset && (offset < f.Offset+p.size(f.Type) || array.Len == types.Flexible) && p.hasArray(f.Type) {
			return f
		}
	}
	return nil
}

func (p *program) hasArray(t types.Type) bool {
	r, isRecord := t.(*types.Record)
	if !isRecord {
		_, isArray := t.(types.Array)
		return isArray
	}
	has, known := p.arrays[r]
	if !known {
		has = r.Placed && slices.ContainsFunc(r.Fields, func(f *types.Field) bool { return p.hasArray(f.Type) })
		p.arrays[r] = has
	}
	return has
}
