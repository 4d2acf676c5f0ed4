package syntax

// The limits keep time and memory linear, and the recursion of every later stage bounded.
const (
	// MaxFileSize is the size of the largest source file, in bytes.
	MaxFileSize = 32 << 20
	// MaxNesting bounds brackets, prefix operators and blocks inside one another.
	MaxNesting = 500
	// MaxChain bounds the height that infix and postfix operators give an expression, as in a + b + c or a.b().c.
	MaxChain = 10_000
	// MaxDigits is the length of the longest number.
	MaxDigits = 4300
	// MaxErrors is the number of syntax errors reported for one file.
	MaxErrors = 500
)
