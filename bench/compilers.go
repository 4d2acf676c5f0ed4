package main

import (
	"os/exec"
	"runtime"
	"slices"
)

// vectorCPU is the first level of x86-64 that has AVX2.
const vectorCPU = "x86-64-v3"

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

// cpuFlags choose the same processor for every compiler of a group.
func (g group) cpuFlags(c compiler) []string {
	switch {
	case g.name != simdGroup.name || runtime.GOARCH != "amd64":
		return nil
	case c == viper:
		return []string{"--cpu", vectorCPU}
	}
	return []string{"-march=" + vectorCPU}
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
