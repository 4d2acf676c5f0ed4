package repl

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/viper/viper/internal/comptime"
)

// What stops a run on purpose.
var (
	errDone     = errors.New("the statement has ended")
	errDiverged = errors.New("the earlier statements ran differently")
)

// record is what the statements of a script did when they last ran.
type record struct {
	// journal has, for each request, its checksum and its reply. Reading a line makes one for each byte, so it is packed.
	journal []byte
	// output is a checksum of all that went to stdout and stderr, which may be cut into writes in any way.
	output uint32
	values values
}

// replay is the host of one run. It answers the earlier statements from their record, and the new one from the system.
type replay struct {
	ctx    context.Context
	system *system
	record record // the earlier statements', and after the run the whole script's

	earlier int    // how many of those statements are still to start
	unread  []byte // of their journal
	output  uint32 // so far
	buffer  []byte

	isLast     bool   // there is no new statement: the program ends
	isLive     bool   // the earlier statements are over
	hasChanged bool   // the new one changed memory
	changed    string // the variable whose value differs from its record, if there is one
}

func newReplay(ctx context.Context, system *system, earlier record, statements int) *replay {
	return &replay{ctx: ctx, system: system, record: earlier, earlier: statements, unread: earlier.journal}
}

// Poll is part of comptime.Host.
func (r *replay) Poll() error {
	r.system.showOutput()
	return r.ctx.Err()
}

// Checkpoint is part of comptime.Host.
func (r *replay) Checkpoint(m *comptime.Machine) error {
	if r.earlier > 0 {
		r.earlier--
		return nil
	}
	if r.isLive {
		r.hasChanged = m.Changed()
		r.record.output, r.record.values = r.output, valuesOf(m)
		return errDone
	}
	r.changed = r.record.values.firstChange(valuesOf(m))
	if r.changed != "" || len(r.unread) > 0 || r.output != r.record.output {
		return errDiverged
	}
	r.isLive = true
	if !r.isLast {
		m.Mark()
	}
	return nil
}

// Ask is part of comptime.Host.
func (r *replay) Ask(request comptime.Request) (comptime.Reply, error) {
	if isOutput(request) {
		return r.print(request), nil
	}
	sum := r.checksum(request)
	if !r.isLive {
		return r.recall(sum)
	}
	reply, err := r.system.do(r.ctx, request)
	if err == nil {
		r.note(sum, reply)
	}
	return reply, err
}

func isOutput(request comptime.Request) bool {
	isStandard := request.Numbers[0] == stdoutHandle || request.Numbers[0] == stderrHandle
	return isStandard && (request.Name == "fwrite" || request.Name == "fflush")
}

func (r *replay) print(request comptime.Request) comptime.Reply {
	text := request.Texts[0]
	r.buffer = append(r.buffer[:0], text...)
	r.output = crc32.Update(r.output, crc32.IEEETable, r.buffer)
	if r.isLive {
		r.system.print(request.Numbers[0], text)
	}
	return comptime.Reply{Value: int64(len(text))}
}

func (r *replay) checksum(request comptime.Request) uint32 {
	b := appendText(r.buffer[:0], request.Name)
	for _, number := range request.Numbers {
		b = binary.AppendVarint(b, number)
	}
	for _, text := range request.Texts {
		b = appendText(b, text)
	}
	r.buffer = b
	return crc32.ChecksumIEEE(b)
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendVarint(b, int64(len(text))), text...)
}

// note adds a reply to the journal. It may write past the end of the earlier statements' own, which is harmless.
func (r *replay) note(sum uint32, reply comptime.Reply) {
	b := binary.LittleEndian.AppendUint32(r.record.journal, sum)
	b = binary.AppendVarint(b, reply.Value)
	b = binary.AppendVarint(b, reply.Errno)
	r.record.journal = appendText(b, reply.Text)
}

// recall returns the next reply of the journal, if that was to the same request.
func (r *replay) recall(sum uint32) (comptime.Reply, error) {
	if len(r.unread) == 0 || binary.LittleEndian.Uint32(r.unread) != sum {
		return comptime.Reply{}, errDiverged
	}
	r.unread = r.unread[crc32.Size:]
	reply := comptime.Reply{Value: r.number(), Errno: r.number()}
	length := r.number()
	reply.Text, r.unread = string(r.unread[:length]), r.unread[length:]
	return reply, nil
}

func (r *replay) number() int64 {
	n, size := binary.Varint(r.unread)
	r.unread = r.unread[size:]
	return n
}
