package repl

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// The script is always a program for Linux, so other systems' errors get Linux's numbers.
var errnos = map[int64]syscall.Errno{
	1: syscall.EPERM, 2: syscall.ENOENT, 5: syscall.EIO, 9: syscall.EBADF, 13: syscall.EACCES, 17: syscall.EEXIST,
	18: syscall.EXDEV, 20: syscall.ENOTDIR, 21: syscall.EISDIR, 22: syscall.EINVAL, 24: syscall.EMFILE, 28: syscall.ENOSPC,
	29: syscall.ESPIPE, 30: syscall.EROFS, 32: syscall.EPIPE, 36: syscall.ENAMETOOLONG, 39: syscall.ENOTEMPTY, 40: syscall.ELOOP,
}

// errnoOf returns Linux's number for an error.
func errnoOf(err error) int64 {
	if err == nil {
		return 0
	}
	errno, isErrno := errors.AsType[syscall.Errno](err)
	if isErrno && runtime.GOOS == "linux" {
		return int64(errno)
	}
	for _, number := range slices.Sorted(maps.Keys(errnos)) {
		if errnos[number] == errno {
			return number
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errnoOf(syscall.ENOENT)
	case errors.Is(err, fs.ErrExist):
		return errnoOf(syscall.EEXIST)
	case errors.Is(err, fs.ErrPermission):
		return errnoOf(syscall.EACCES)
	}
	return errnoOf(syscall.EIO)
}

// describeErrno is strerror.
func describeErrno(number int64) string {
	errno, isKnown := errnos[number]
	if runtime.GOOS == "linux" {
		errno, isKnown = syscall.Errno(number), true
	}
	if !isKnown {
		return fmt.Sprint("Unknown error ", number)
	}
	text := errno.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}
