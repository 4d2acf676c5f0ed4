package opt_test

import (
	"testing"

	"github.com/viper/viper/internal/ir"
	"github.com/viper/viper/internal/link/irtest"
	"github.com/viper/viper/internal/opt"
	"github.com/viper/viper/internal/types"
)

func TestOnlyTheLibrarysStringsMoveByWords(t *testing.T) {
	for moved, want := range map[*types.Record]bool{
		{Named: types.Named{Name: "String"}, Library: true, Role: types.Text}: true,
		{Named: types.Named{Name: "String"}}:                                  false,
		listOf(types.Int32):                                                   false,
	} {
		b := irtest.New("f", ir.Void, ir.Ptr, ir.Ptr)
		move := b.Do(ir.OpCopy, ir.Void, b.Params[0], b.Params[1], irtest.I64(40))
		move.Type = moved
		b.Return()
		opt.New(nil, opt.Config{}).Run(b.Func)
		if got := move.Aux == (ir.ByWords{}); got != want {
			t.Errorf("%s, of the library %v: got %v", moved, moved.Library, got)
		}
	}
}
