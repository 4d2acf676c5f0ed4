package check

// usage is how much has been used of what is limited.
type usage struct {
	nesting       int // declarations that are being checked for one another
	deepInstances int
	expansions    int          // of defaults, for the outermost one in hand
	defaulting    map[any]bool // the defaults that are being checked
	suggestions   int
}

// The limits on instances and on declarations that need one another.
const (
	maxInstanceDepth = 200
	maxInstanceName  = 4096
	maxDeepInstances = 20_000 // of those deeper than shallowDepth, which bounds a generic that forks as it grows
	shallowDepth     = 12
	maxNesting       = 10_000
)

// admit reports whether an instance of a generic is within the limits.
func (c *context) admit(from *origin, generic, name string) bool {
	if from.depth > shallowDepth {
		c.used.deepInstances++
	}
	if from.depth <= maxInstanceDepth && len(name) <= maxInstanceName && (from.depth <= shallowDepth || c.used.deepInstances <= maxDeepInstances) {
		return true
	}
	c.broken = true
	if id := c.keyOf("limit", generic); c.memo.constants[id] == nil {
		c.memo.constants[id] = c.bad(from.span)
		for from.parent != nil && c.inLibrary(from.span) {
			from = from.parent
		}
		c.Diagnostics.Errorf("limit", from.span, "the instances of %s grow without end", generic).
			Hint("the limits are a depth of %d instances and a name of %d bytes", maxInstanceDepth, maxInstanceName)
	}
	return false
}
