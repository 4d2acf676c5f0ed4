package driver

import (
	"fmt"

	"github.com/alecthomas/kong"
)

// Sanitizer is the value of --sanitize: the C compiler's names for what to look for, or "".
type Sanitizer string

// The sanitizers.
const (
	SanitizeMemory  Sanitizer = "address,undefined"
	SanitizeThreads Sanitizer = "thread"
)

// IsBool lets the flag stand alone, so that what follows it is not its value.
func (*Sanitizer) IsBool() bool { return true }

// Decode reads the flag, with its value if an equals sign gives one.
func (s *Sanitizer) Decode(context *kong.DecodeContext) error {
	if context.Scan.Peek().Type != kong.FlagValueToken {
		*s = SanitizeMemory
		return nil
	}
	switch value := context.Scan.Pop().String(); value {
	case "thread":
		*s = SanitizeThreads
	case "address", "true", "1", "yes":
		*s = SanitizeMemory
	case "false", "0", "no":
		*s = ""
	default:
		return fmt.Errorf("it takes 'address' or 'thread', not %q", value)
	}
	return nil
}
