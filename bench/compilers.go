package main

import (
	"os/exec"
	"slices"
)

// compiler builds one language's program of a workload.
type compiler struct {
	name   string
	source string
	colour string // in the chart
}

var (
	viper      = compiler{"Viper", "main.vp", "#1a7f37"}
	gcc        = compiler{"g++", "main.cpp", "#57606a"}
	clang      = compiler{"clang++", "main.cpp", "#8c959f"}
	goCompiler = compiler{"Go", "main.go", "#54aeff"}
	rust       = compiler{"Rust", "main.rs", "#d4732a"}
)

// compilers returns Viper and then the group's peers. Rust takes part only if it is installed.
func (g group) compilers() []compiler {
	all := append([]compiler{viper}, g.peers...)
	if _, err := exec.LookPath("rustc"); err != nil {
		return slices.DeleteFunc(all, func(c compiler) bool { return c == rust })
	}
	return all
}

func (b *bench) buildCommand(c compiler, w workload, output string) command {
	source := b.source(w.name, c.source)
	switch c {
	case gcc:
		return command{"g++", "-std=c++20", "-O2", "-flto", source, "-o", output}
	case clang:
		return command{b.clang, "--driver-mode=g++", "-std=c++20", "-O2", source, "-o", output}
	case goCompiler:
		return command{"go", "build", "-o", output, source}
	case rust:
		return command{"rustc", "-O", "--edition=2021", source, "-o", output}
	}
	return command{b.viper, "build", "--release", source, "-o", output}
}
