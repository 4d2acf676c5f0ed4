package toolchain

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/viper/viper/internal/cache"
)

// This file compiles a program that comes in several units, and keeps the object of each under the digest of its text.

// Unit is one part of a program's generated code.
type Unit struct {
	Size int // how long it takes to compile, beside the others
	// Print writes the text. It waits to be asked, so that only those being compiled are in memory. Several run at once.
	Print func(*bytes.Buffer) error
}

// ObjectStore keeps objects between builds, as a cache.Cache does.
type ObjectStore interface {
	Load(key string) (data []byte, ok bool)
	Save(key string, data []byte, work string)
}

// Tally counts a job's units.
type Tally struct{ Done, Reused, Total int }

// sideEffectFlag matches the flags with which a compiler reads or writes more than its input and its output.
var sideEffectFlag = regexp.MustCompile(`profile|coverage|plugin|list=|dump|report|trace|record|stack-usage|callgraph|split-dwarf|^-X|^-Wa,|^-mllvm`)

var texts = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// unitBuild is the work on all of a job's units.
type unitBuild struct {
	*builder
	settings string // all that decides an object besides its text; empty if that cannot be known
	objects  []string
	errs     []error

	mutex sync.Mutex // guards the rest, and the builder's product
	tally Tally
}

// startUnits has a group compile the units, the largest first so that no core is left waiting for one at the end.
func (b *builder) startUnits(group *errgroup.Group) *unitBuild {
	count := len(b.Units)
	u := &unitBuild{builder: b, objects: make([]string, count), errs: make([]error, count), tally: Tally{Total: count}}
	if b.Store != nil && !slices.ContainsFunc(b.generatedCodeFlags(), sideEffectFlag.MatchString) {
		command := strings.Join(b.with(b.generatedFlags()), "\x00")
		u.settings = b.Identity() + strings.ReplaceAll(command, b.Work, "")
	}
	order := make([]int, count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.Units[j].Size, b.Units[i].Size) })
	for _, i := range order {
		group.Go(func() error { u.errs[i] = u.build(i); return nil })
	}
	return u
}

// build puts a unit's object in the work folder. The files' names reach the output, so they come from the text.
func (u *unitBuild) build(index int) error {
	if err := u.ctx.Err(); err != nil {
		return err
	}
	text := texts.Get().(*bytes.Buffer)
	if err := u.Units[index].Print(text); err != nil {
		return err // without the buffer, which a cancelled Print may still be filling
	}
	code := text.Bytes()
	text.Reset()
	defer texts.Put(text)
	digest := cache.Digest(code)
	stem, key := fmt.Sprintf("viper-%.16s", digest), cache.Key("unit", u.settings, digest)
	object := filepath.Join(u.Work, stem+".o")
	u.objects[index] = object
	if u.settings != "" {
		if data, ok := u.Store.Load(key); ok {
			u.finish(Reads{}, true)
			return os.WriteFile(object, data, 0o600)
		}
	}
	var reads Reads
	if err := u.compileCode(code, stem, "-c", object, &reads); err != nil {
		return err
	}
	u.finish(reads, false)
	isSelfContained := !reads.Incomplete && len(reads.Inputs)+len(reads.Absent) == 0
	if u.settings == "" || !isSelfContained {
		return nil
	}
	data, err := os.ReadFile(object)
	if err == nil {
		u.Store.Save(key, data, u.Work)
	}
	return err
}

func (u *unitBuild) finish(reads Reads, isReused bool) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.product.add(reads)
	u.tally.Done++
	if isReused {
		u.tally.Reused++
	}
	if u.Progress != nil {
		u.Progress(u.tally)
	}
}
