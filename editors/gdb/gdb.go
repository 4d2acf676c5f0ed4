// Package gdb embeds the script that teaches gdb Viper's values.
package gdb

import _ "embed" // for the script

// Script is the text of viper.py.
//
//go:embed viper.py
var Script string
