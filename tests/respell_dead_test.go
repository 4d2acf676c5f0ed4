package tests

import (
	"slices"
	"strings"

	"github.com/viper/viper/internal/source"
	"github.com/viper/viper/internal/syntax"
)

var mutatingMethods = []string{
	"add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popleft", "remove", "reverse", "sort", "update",
}

// deadStatements copies each statement that changes a field, an element or a container, under `if False:`.
// A copy goes before the last statement of its block, and another at the first point where its names have values.
func deadStatements(file *syntax.File) (insertions []insertion) {
	var visit func(n syntax.Node, inConstructor bool)
	visit = func(root syntax.Node, inConstructor bool) {
		syntax.Inspect(root, func(n syntax.Node) bool {
			if function, ok := n.(*syntax.FuncDecl); ok && n != root {
				visit(function, function.Name.ID == "__init__")
				return false
			}
			for _, block := range blocksOf(n) {
				insertions = append(insertions, deadCopies(file, block, inConstructor)...)
			}
			return true
		})
	}
	visit(file, false)
	return insertions
}

// deadOverwrites follows each `name = x.field` or `name = xs[i]` with a statement that would overwrite what the name holds.
func deadOverwrites(file *syntax.File) (insertions []insertion) {
	syntax.Inspect(file, func(n syntax.Node) bool {
		for _, block := range blocksOf(n) {
			for i := 1; i < len(block); i++ {
				if slot, ok := heldSlot(file, block[i-1]); ok {
					insertions = append(insertions, deadBefore(file, block[i], slot+" = "+slot)...)
				}
			}
		}
		return true
	})
	return insertions
}

// heldSlot spells the field or element that a statement gives a name to.
func heldSlot(file *syntax.File, s syntax.Stmt) (string, bool) {
	assign, ok := s.(*syntax.Assign)
	if !ok || len(boundBy(s)) == 0 {
		return "", false
	}
	switch assign.Value.(type) {
	case *syntax.Attr, *syntax.Index:
		slot := spelling(file, assign.Value)
		return slot, !strings.Contains(slot, "\n")
	}
	return "", false
}

// deadBefore puts code that never runs before a statement, unless that shares its line with another.
func deadBefore(file *syntax.File, s syntax.Stmt, code string) []insertion {
	start := s.Range().Start
	margin, ok := marginAt(file.Source, start)
	if !ok {
		return nil
	}
	return []insertion{{at: start, text: "if False: " + code + "\n" + margin}}
}

func deadCopies(file *syntax.File, block []syntax.Stmt, inConstructor bool) (insertions []insertion) {
	for i, s := range block {
		code := spelling(file, s)
		if !isMutation(s) || strings.Contains(code, "\n") {
			continue
		}
		places := []int{len(block) - 1}
		if !inConstructor { // there, the first assignment declares a field
			places = append(places, earliest(block, i))
		} else if i == len(block)-1 {
			continue
		}
		for _, place := range slices.Compact(places) {
			insertions = append(insertions, deadBefore(file, block[place], code)...)
		}
	}
	return insertions
}

// earliest finds the first index in a block at which the statement at another could stand.
func earliest(block []syntax.Stmt, index int) int {
	used := namesIn(block[index])
	for ; index > 0; index-- {
		before := block[index-1]
		bound := boundBy(before)
		bindsUsedName := slices.ContainsFunc(used, func(name *syntax.Name) bool { return bound[name.ID] })
		if bindsUsedName || isDeclaration(before) {
			break
		}
	}
	return index
}

func isDeclaration(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.FuncDecl, *syntax.TypeDecl, *syntax.Scope, *syntax.Import, *syntax.FromImport, *syntax.CImport:
		return true
	case *syntax.Define, *syntax.Typedef, *syntax.ModuleDecl:
		return true
	case *syntax.ExprStmt:
		_, isDocstring := s.X.(*syntax.StringLit)
		return isDocstring
	}
	return false
}

// marginAt returns the indentation before a position, if nothing else is before it on its line.
func marginAt(file *source.File, at source.Pos) (string, bool) {
	before := file.Text[:at-file.Base]
	margin := before[strings.LastIndexAny(before, "\r\n")+1:]
	return margin, strings.TrimSpace(margin) == ""
}

func isMutation(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Assign:
		return len(boundBy(s)) == 0 && slices.ContainsFunc(s.Targets, isSlot)
	case *syntax.AugAssign:
		return isSlot(s.Target)
	case *syntax.ExprStmt:
		call, ok := s.X.(*syntax.Call)
		if !ok {
			return false
		}
		method, ok := call.Fun.(*syntax.Attr)
		return ok && slices.Contains(mutatingMethods, method.Name.ID)
	}
	return false
}

func isSlot(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Attr, *syntax.Index:
		return true
	case *syntax.Tuple:
		return slices.ContainsFunc(x.Items, isSlot)
	}
	return false
}

// blocksOf lists the blocks of running code directly inside a node.
func blocksOf(n syntax.Node) (blocks [][]syntax.Stmt) {
	switch n := n.(type) {
	case *syntax.File:
		blocks = append(blocks, n.Body)
	case *syntax.FuncDecl:
		blocks = append(blocks, n.Body)
	case *syntax.If:
		for _, arm := range n.Arms {
			blocks = append(blocks, arm.Body)
		}
		blocks = append(blocks, n.Else)
	case *syntax.While:
		blocks = append(blocks, n.Body, n.Else)
	case *syntax.For:
		blocks = append(blocks, n.Body, n.Else)
	case *syntax.With:
		blocks = append(blocks, n.Body)
	case *syntax.Try:
		for _, handler := range n.Handlers {
			blocks = append(blocks, handler.Body)
		}
		blocks = append(blocks, n.Body, n.Else, n.Finally)
	case *syntax.Match:
		for _, c := range n.Cases {
			blocks = append(blocks, c.Body)
		}
	}
	return blocks
}
