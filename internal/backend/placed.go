package backend

import "github.com/viper/viper/internal/types"

// Placed reports whether t has a size. A record that is only pointed at may never have been laid out.
func Placed(t types.Type) bool {
	switch t := t.(type) {
	case types.Array:
		return Placed(t.Elem)
	case *types.Record:
		return t.Placed && !t.Opaque
	}
	return t != types.Void && t != types.Invalid
}
