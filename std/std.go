// Package std embeds the standard library, which is written in Viper.
package std

import "embed"

// Files holds every module of the library, as NAME.vp.
//
//go:embed *.vp
var Files embed.FS
