package repl

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/viper/viper/internal/comptime"
)

// readSize is how much of a file is read ahead.
const readSize = 4096

// file is a FILE or a DIR.
type file struct {
	*os.File               // nil for stdin and for a folder
	writer   *bufio.Writer // nil unless it may be written
	unread   []byte        // what has been read ahead, or put back
	names    []string      // of a folder, those that are left
	hasEnded bool
	// isClosing says that the running statement has closed it. Should that fail, its variables still have the file.
	isClosing bool
}

type fileCall func(s *system, ctx context.Context, r comptime.Request) (comptime.Reply, error)

var fileCalls = map[string]fileCall{
	"fopen":    (*system).open,
	"opendir":  (*system).openFolder,
	"fflush":   (*system).flush,
	"getc":     (*system).getc,
	"fread":    (*system).read,
	"ungetc":   (*system).unread,
	"fwrite":   onFile((*file).write),
	"fseek":    onFile((*file).seek),
	"ftell":    onFile((*file).tell),
	"feof":     onFile((*file).eof),
	"clearerr": onFile((*file).clear),
	"readdir":  onFile((*file).nextName),
	"fclose":   (*system).close,
	"closedir": (*system).close,
}

// onFile makes a call whose first number is a handle.
func onFile(call func(*file, comptime.Request) (comptime.Reply, error)) fileCall {
	return func(s *system, _ context.Context, r comptime.Request) (comptime.Reply, error) {
		f, err := s.file(r.Numbers[0])
		if err != nil {
			return comptime.Reply{}, err
		}
		return call(f, r)
	}
}

func (s *system) file(handle int64) (*file, error) {
	if f := s.files[handle]; f != nil && !f.isClosing {
		return f, nil
	}
	return nil, syscall.EBADF
}

func (s *system) add(f *file) comptime.Reply {
	s.lastHandle++
	s.files[s.lastHandle] = f
	return comptime.Reply{Value: s.lastHandle}
}

// settle ends a statement. One that has failed leaves open just the files that were open before it. All that has been
// written goes out, so that it can be seen at once.
func (s *system) settle(hasSucceeded bool) {
	for handle, f := range s.files {
		_ = f.flush() // the writer keeps its error for the script's own flush
		isOver := hasSucceeded && f.isClosing || !hasSucceeded && handle > s.settled
		if isOver {
			s.release(handle)
		}
		f.isClosing = false
	}
	s.settled = s.lastHandle
}

func (s *system) release(handle int64) {
	_ = s.files[handle].Close() // it has been flushed
	delete(s.files, handle)
}

// close releases at once a file that the running statement opened, as it may open any number.
func (s *system) close(_ context.Context, r comptime.Request) (comptime.Reply, error) {
	handle := r.Numbers[0]
	f, err := s.file(handle)
	if err != nil {
		return comptime.Reply{}, err
	}
	f.isClosing, err = true, f.flush()
	if handle > s.settled {
		s.release(handle)
	}
	return comptime.Reply{}, err
}

func (s *system) open(_ context.Context, r comptime.Request) (comptime.Reply, error) {
	mode := r.Texts[1]
	actions := map[string]int{
		"r": os.O_RDONLY,
		"w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC,
		"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	}
	flags, isValid := actions[mode[:min(len(mode), 1)]]
	if !isValid {
		return comptime.Reply{}, syscall.EINVAL
	}
	if strings.Contains(mode, "+") {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	if strings.Contains(mode, "x") {
		flags |= os.O_EXCL
	}
	opened, err := os.OpenFile(r.Texts[0], flags, 0o666)
	if err != nil {
		return comptime.Reply{}, err
	}
	f := &file{File: opened}
	if flags&(os.O_WRONLY|os.O_RDWR) != 0 {
		f.writer = bufio.NewWriter(opened)
	}
	return s.add(f), nil
}

func (s *system) openFolder(_ context.Context, r comptime.Request) (comptime.Reply, error) {
	entries, err := os.ReadDir(r.Texts[0])
	if err != nil {
		return comptime.Reply{}, err
	}
	folder := &file{}
	for _, e := range entries {
		folder.names = append(folder.names, e.Name())
	}
	return s.add(folder), nil
}

func (f *file) nextName(comptime.Request) (reply comptime.Reply, _ error) {
	if len(f.names) > 0 {
		reply.Text, f.names = f.names[0], f.names[1:]
	}
	return reply, nil
}

func (s *system) flush(_ context.Context, r comptime.Request) (reply comptime.Reply, err error) {
	handles := []int64{r.Numbers[0]}
	if handles[0] == noHandle {
		handles = slices.Sorted(maps.Keys(s.files))
	}
	for _, handle := range handles {
		f := s.files[handle]
		if f == nil {
			return reply, syscall.EBADF
		}
		if failure := f.flush(); failure != nil {
			f.writer.Reset(f.File)
			err = failure
		}
	}
	return reply, err
}

func (f *file) flush() error {
	if f.writer == nil {
		return nil
	}
	return f.writer.Flush()
}

// fill reads ahead, if all has been taken. At the end of the file it leaves nothing.
func (s *system) fill(ctx context.Context, f *file) (err error) {
	if len(f.unread) > 0 {
		return nil
	}
	if f == s.files[stdinHandle] {
		var line string
		line, err = s.input.readData(ctx, string(s.unfinished))
		f.unread, s.unfinished = []byte(line), s.unfinished[:0]
	} else {
		err = f.readAhead(ctx)
	}
	if errors.Is(err, io.EOF) {
		f.hasEnded, err = true, nil
	}
	return err
}

func (f *file) readAhead(ctx context.Context) error {
	if f.File == nil {
		return syscall.EBADF
	}
	if err := f.flush(); err != nil {
		return err
	}
	// A pipe may have nothing to give for ever.
	stop := context.AfterFunc(ctx, func() { _ = f.SetReadDeadline(time.Now()) })
	defer stop()
	_ = f.SetReadDeadline(time.Time{}) // a plain file has no deadlines
	data := make([]byte, readSize)
	n, err := f.Read(data)
	f.unread = data[:n]
	return cmp.Or(ctx.Err(), err)
}

// take returns up to size bytes, and fewer only at the end of the file or with an error.
func (s *system) take(ctx context.Context, handle, size int64) (data []byte, err error) {
	f, err := s.file(handle)
	for err == nil && int64(len(data)) < size {
		err = s.fill(ctx, f)
		n := min(size-int64(len(data)), int64(len(f.unread)))
		if n == 0 {
			break
		}
		data, f.unread = append(data, f.unread[:n]...), f.unread[n:]
	}
	return data, err
}

func (s *system) getc(ctx context.Context, r comptime.Request) (comptime.Reply, error) {
	data, err := s.take(ctx, r.Numbers[0], 1)
	if len(data) == 0 {
		return comptime.Reply{Value: -1}, err
	}
	return comptime.Reply{Value: int64(data[0])}, err
}

func (s *system) read(ctx context.Context, r comptime.Request) (comptime.Reply, error) {
	data, err := s.take(ctx, r.Numbers[0], r.Numbers[1])
	return comptime.Reply{Text: string(data)}, err
}

func (s *system) unread(_ context.Context, r comptime.Request) (comptime.Reply, error) {
	f, err := s.file(r.Numbers[1])
	if err != nil || r.Numbers[0] < 0 {
		return comptime.Reply{Value: -1}, err
	}
	f.unread, f.hasEnded = slices.Insert(f.unread, 0, byte(r.Numbers[0])), false
	return comptime.Reply{Value: r.Numbers[0]}, nil
}

func (f *file) write(r comptime.Request) (comptime.Reply, error) {
	if f.writer == nil {
		return comptime.Reply{}, syscall.EBADF
	}
	if len(f.unread) > 0 {
		if _, err := f.move(0, io.SeekCurrent); err != nil {
			return comptime.Reply{}, err
		}
	}
	n, err := f.writer.WriteString(r.Texts[0])
	if err != nil {
		f.writer.Reset(f.File)
		n = 0
	}
	return comptime.Reply{Value: int64(n)}, err
}

// move seeks, and returns the new position.
func (f *file) move(offset int64, whence int) (int64, error) {
	if f.File == nil {
		return 0, syscall.ESPIPE
	}
	if err := f.flush(); err != nil {
		return 0, err
	}
	if whence == io.SeekCurrent {
		offset -= int64(len(f.unread))
	}
	position, err := f.Seek(offset, whence)
	if err == nil {
		f.unread = nil
	}
	return position, err
}

func (f *file) seek(r comptime.Request) (comptime.Reply, error) {
	_, err := f.move(r.Numbers[1], int(r.Numbers[2]))
	f.hasEnded = f.hasEnded && err != nil
	return comptime.Reply{}, err
}

func (f *file) tell(comptime.Request) (comptime.Reply, error) {
	position, err := f.move(0, io.SeekCurrent)
	return comptime.Reply{Value: position}, err
}

func (f *file) eof(comptime.Request) (reply comptime.Reply, _ error) {
	if f.hasEnded {
		reply.Value = 1
	}
	return reply, nil
}

func (f *file) clear(comptime.Request) (comptime.Reply, error) {
	f.hasEnded = false
	return comptime.Reply{}, nil
}
