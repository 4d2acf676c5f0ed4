package comptime

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/viper/viper/internal/ir"
)

// This file has the C functions that only a session can call. Each turns its arguments into a Request, and the Reply
// into what glibc would give on a 64-bit machine.

const (
	failure = math.MaxUint64 // C's -1
	// A FILE or a DIR has zeros where glibc's flags would be, and then the host's handle.
	handleOffset = fileSize
	nameOffset   = 19 // in struct dirent
	sizeOffset   = 48 // in struct stat
	zoneOffset   = 48 // in struct tm
)

var sessionNatives = map[string]*native{
	Checkpoint: {0, func(t *thread, _ []uint64) uint64 {
		t.forgetEnvironment() // a statement that is not in the script may have changed it
		stopFor(t.session.host.Checkpoint(t.Machine))
		return 0
	}},

	"fopen":         opening("fopen", "tt"),
	"fclose":        forward("fclose", "h"),
	"fflush":        forward("fflush", "h"),
	"feof":          forward("feof", "h"),
	"clearerr":      forward("clearerr", "h"),
	"ftell":         forward("ftell", "h"),
	"fseek":         forward("fseek", "hli"),
	"ungetc":        forward("ungetc", "ih"),
	"getc":          forward("getc", "h"),
	"fgetc":         forward("getc", "h"),
	"getc_unlocked": forward("getc", "h"),
	"getchar":       forward("getc", ""),
	"fread":         {4, fread},

	"access":   forward("access", "ti"),
	"chdir":    forward("chdir", "t"),
	"mkdir":    forward("mkdir", "ti"),
	"rmdir":    forward("rmdir", "t"),
	"unlink":   forward("unlink", "t"),
	"remove":   forward("remove", "t"),
	"rename":   forward("rename", "tt"),
	"getcwd":   {2, getcwd},
	"stat":     {2, stat},
	"opendir":  opening("opendir", "t"),
	"readdir":  {1, readdir},
	"closedir": forward("closedir", "h"),

	"getpid":   forward("getpid", ""),
	"getenv":   lending("getenv", "t"),
	"setenv":   changingEnvironment(forward("setenv", "tti")),
	"unsetenv": changingEnvironment(forward("unsetenv", "t")),
	"strerror": lending("strerror", "i"),

	"timespec_get": {2, func(t *thread, a []uint64) uint64 {
		t.readClock(0, a[0])
		return a[1]
	}},
	"clock_gettime": {2, func(t *thread, a []uint64) uint64 { return t.readClock(int32(a[0]), a[1]) }},
	"nanosleep": {2, func(t *thread, a []uint64) uint64 {
		return t.requestWith("nanosleep", "ll", t.loadBits(a[0], 8), t.loadBits(a[0]+8, 8)).result()
	}},
	"localtime_r": {2, localtime},
	"strftime":    {4, strftime},
}

// result returns what a C function would that fails with -1.
func (r Reply) result() uint64 { return choose(r.Errno == 0, uint64(r.Value), failure) }

// request asks the host, and sets errno.
func (m *Machine) request(r Request) Reply {
	reply, err := m.session.host.Ask(r)
	stopFor(err)
	if reply.Errno != 0 {
		m.setErrno(uint64(reply.Errno))
	}
	return reply
}

// requestWith makes a request of some arguments. Each letter of kinds says what one is: a text, the handle of a FILE
// or a DIR, an int or a long.
func (t *thread) requestWith(name, kinds string, args ...uint64) Reply {
	r := Request{Name: name}
	texts, numbers := r.Texts[:0], r.Numbers[:0]
	for i, kind := range kinds {
		switch kind {
		case 't':
			texts = append(texts, string(t.cString(args[i])))
		case 'h':
			numbers = append(numbers, t.handle(args[i]))
		case 'i':
			numbers = append(numbers, int64(int32(args[i])))
		case 'l':
			numbers = append(numbers, int64(args[i]))
		}
	}
	return t.request(r)
}

// forward makes a function whose result is a number.
func forward(name, kinds string) *native {
	return &native{len(kinds), func(t *thread, a []uint64) uint64 { return t.requestWith(name, kinds, a...).result() }}
}

// opening makes a function whose result is a FILE or a DIR.
func opening(name, kinds string) *native {
	return &native{len(kinds), func(t *thread, a []uint64) uint64 {
		reply := t.requestWith(name, kinds, a...)
		if reply.Errno != 0 {
			return 0
		}
		file := t.allocate(lent, handleOffset+8, 8).base
		t.storeBits(file+handleOffset, 8, uint64(reply.Value))
		return file
	}}
}

// lending makes a function whose result is text, or null if the value of its reply is negative.
func lending(name, kinds string) *native {
	return &native{len(kinds), func(t *thread, a []uint64) uint64 {
		reply := t.requestWith(name, kinds, a...)
		if reply.Value < 0 {
			return 0
		}
		return t.lendOnce(reply.Text)
	}}
}

func (m *Machine) lendOnce(text string) uint64 {
	if m.session.texts[text] == 0 {
		m.session.texts[text] = m.lend(text)
	}
	return m.session.texts[text]
}

// handle returns the host's number for a FILE or a DIR: its descriptor for a standard stream, and -1 for null.
func (m *Machine) handle(file uint64) int64 {
	if file == 0 {
		return -1
	}
	if descriptor := slices.Index(m.streams[:], file); descriptor >= 0 {
		return int64(descriptor)
	}
	return int64(m.loadBits(file+handleOffset, 8))
}

func (t *thread) askToWrite(handle int, data []byte) uint64 {
	return uint64(t.request(Request{Name: "fwrite", Numbers: [3]int64{int64(handle)}, Texts: [2]string{string(data)}}).Value)
}

func fread(t *thread, a []uint64) uint64 {
	to := t.block(a[0], a[1]*a[2], writing)
	return uint64(copy(to, t.requestWith("fread", "hl", a[3], uint64(len(to))).Text)) / max(a[1], 1)
}

func getcwd(t *thread, a []uint64) uint64 {
	reply := t.requestWith("getcwd", "")
	if reply.Errno != 0 {
		return 0
	}
	if uint64(len(reply.Text)) >= a[1] {
		t.setErrno(errRange)
		return 0
	}
	t.put(a[0], append([]byte(reply.Text), 0))
	return a[0]
}

// requireLibrary refuses a call of a function of which a session has only the part that the library uses.
func (t *thread) requireLibrary(name string) {
	if !t.frames[len(t.frames)-1].fn.Library {
		failForeign("call the C function '%s'", name)
	}
}

// stat gives only the size.
func stat(t *thread, a []uint64) uint64 {
	t.requireLibrary("stat")
	reply := t.requestWith("stat", "t", a[0])
	t.storeBits(a[1]+sizeOffset, 8, uint64(reply.Value))
	return choose[uint64](reply.Errno == 0, 0, failure)
}

// readdir gives only the name.
func readdir(t *thread, a []uint64) uint64 {
	t.requireLibrary("readdir")
	name := t.requestWith("readdir", "h", a[0]).Text
	if name == "" {
		return 0
	}
	return t.lendOnce(strings.Repeat("\x00", nameOffset) + name)
}

// environment returns a value for C's environ. The host's reply has a NUL after each entry.
func (m *Machine) environment() uint64 {
	entries := strings.Split(m.request(Request{Name: "environ"}).Text, "\x00")
	return m.vector(entries[:len(entries)-1])
}

// forgetEnvironment has environ read anew.
func (m *Machine) forgetEnvironment() {
	for _, o := range m.regions[globalRegion].cells {
		if o == nil {
			continue
		}
		if name, linkage := symbolOf(o.symbol); name == "environ" && linkage == ir.Extern {
			o.kind, o.readable, o.writable = unloaded, nil, nil
		}
	}
}

func changingEnvironment(inner *native) *native {
	return &native{inner.arity, func(t *thread, a []uint64) uint64 {
		t.forgetEnvironment()
		return inner.run(t, a)
	}}
}

// readClock fills in a struct timespec.
func (t *thread) readClock(clock int32, address uint64) uint64 {
	const second = 1_000_000_000
	reply := t.requestWith("clock_gettime", "i", uint64(clock))
	if reply.Errno != 0 {
		return failure
	}
	t.storeBits(address, 8, uint64(reply.Value/second))
	t.storeBits(address+8, 8, uint64(reply.Value%second))
	return 0
}

// localtime fills in a struct tm, from the host's offset from UTC and its name for the zone.
func localtime(t *thread, a []uint64) uint64 {
	t.requireLibrary("localtime_r")
	seconds := t.loadBits(a[0], 8)
	zone := t.requestWith("localtime", "l", seconds)
	at := time.Unix(int64(seconds)+zone.Value, 0).UTC()
	for i, part := range []int{at.Second(), at.Minute(), at.Hour(), at.Day(), int(at.Month()) - 1, at.Year() - 1900} {
		t.storeBits(a[1]+uint64(4*i), 4, uint64(part))
	}
	t.storeBits(a[1]+zoneOffset, 8, t.lendOnce(zone.Text))
	return a[1]
}

// strftime gives only the name of the zone.
func strftime(t *thread, a []uint64) uint64 {
	t.requireLibrary("strftime")
	name := t.terminated(t.loadBits(a[3]+zoneOffset, 8))
	if string(t.cString(a[2])) != "%Z" || uint64(len(name)) > a[1] {
		failForeign("call the C function 'strftime'")
	}
	t.put(a[0], name)
	return uint64(len(name)) - 1
}
