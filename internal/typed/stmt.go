package typed

import (
	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/source"
)

// Stmt is a checked statement. Temporaries end with their statement, but for those of a Keep.
type Stmt interface{ Range() source.Span }

// The statements.
type (
	// Eval evaluates X.
	Eval struct {
		source.Span
		X Expr
	}
	// Keep evaluates X, into Local unless that is nil. Its temporaries, and Local's value, last as long
	// as the Block around it, or as the statement around the Seq that holds it.
	Keep struct {
		source.Span
		Local *Local
		X     Expr
	}
	// Assign evaluates Value and then Target, and stores the one in the other.
	Assign struct {
		source.Span
		Target, Value Expr
		Mode          Mode
	}
	// Replace stores Value in storage of the global's own, and makes the Ref global refer to that.
	Replace struct {
		source.Span
		Global *Global
		Value  Expr
	}
	// Built says that a base's constructor has built a field of self.
	Built struct {
		source.Span
		Field *Field
	}
	// Drop destroys the object X in place. If Dynamic, it asks the header for the object's class.
	Drop struct {
		source.Span
		X       Expr
		Dynamic bool
		Why     ir.Ending
	}
	// Swap exchanges the bytes of two places. Names follow their objects.
	Swap struct {
		source.Span
		X, Y    Expr
		InPlace bool // the names of the two stay, and see the new values, as *p, *q = *q, *p asks
	}
	// Moved says that Count values now lie at the pointer To, and no longer at From.
	Moved struct {
		source.Span
		To, From, Count Expr
		How             ir.Motion
	}
	// Vacated says that Count values at the pointer X, which need no destroying, are about to be gone.
	Vacated struct {
		source.Span
		X, Count Expr
	}
	// Released tells package own that the object that X points to has been destroyed.
	Released struct {
		source.Span
		X Expr
	}
	// Reached marks where a statement of the source starts, for a report of coverage.
	Reached struct{ source.Span }
	// Check makes the call Fail, which never returns, unless Cond holds. Its arguments have no effects.
	Check struct {
		source.Span
		Cond Expr
		Fail *Call
	}
	// Block bounds the Keeps and Defers in it.
	Block struct {
		source.Span
		Body []Stmt
	}
	// If chooses between two blocks.
	If struct {
		source.Span
		Cond       Expr
		Then, Else []Stmt
	}
	// Region holds Labels, which the Gotos in it may name. It has no Keep or Defer outside a Block.
	Region struct {
		source.Span
		Body []Stmt
		Loop bool // some Goto goes backwards
	}
	// Label is a place in a Region.
	Label struct{ source.Span }
	// Goto leaves every block between itself and its label.
	Goto struct {
		source.Span
		Label *Label
	}
	// Return leaves the function. X is a pointer when it yields a reference to an object.
	Return struct {
		source.Span
		X Expr
	}
	// Yield hands the pointer X to a generator's consumer, and waits. If the generator is then closed, it returns.
	Yield struct {
		source.Span
		X      Expr
		Copied bool // every consumer copies the item at once
	}
	// Raise raises the exception that X points to. Again says that it was caught here.
	Raise struct {
		source.Span
		X     Expr
		Again bool
	}
	// Try runs Body and then Else; or if Body raises, Handler, with the exception in Caught.
	Try struct {
		source.Span
		Body, Else, Handler []Stmt
		Caught              *Local
	}
	// Defer runs Body on every way out of the Block around it.
	Defer struct {
		source.Span
		Body []Stmt
	}
)

// Mode says what an Assign does with the value that its target held.
type Mode uint8

// The modes.
const (
	Overwrite      Mode = iota // destroys it
	Fill                       // the target is raw storage, and is evaluated first
	Initialise                 // the target is a global that has no value yet, and the value is made in it
	Construct                  // the target is a field of self in a constructor, and may not have been built yet
	ConstructThere             // like Construct, but the value is a Build, whose constructor runs in the target
	InPlace                    // like Overwrite, but the target's names see the new value, as *p = x asks
)
