package main

import "slices"

// workload is a folder with one program in several languages. Each takes a size, and prints its name and a checksum.
type workload struct {
	name     string
	size     int
	checksum string
}

// group is the workloads of one table.
type group struct {
	name, about string
	peers       []compiler
	workloads   []workload
}

var objectGroup = group{"objects", "calls, casts and layout", []compiler{gcc, clang, goCompiler}, []workload{
	{"vcall", 30000, "1707058519768540248"},
	{"megacall", 30000, "5837251852606840180"},
	{"scatter", 200, "146552839154781821"},
	{"downcast", 40000, "21881594327040000"},
	{"crosscast", 8000, "13398958133860544"},
	{"typeswitch", 30000, "14978669834594144"},
	{"eval", 30000, "2651262215359084141"},
	{"packets", 60000, "454212866562242176"},
	{"trees", 1000, "8935593474961301"},
	{"nbody", 20000, "26.469374"},
	{"words", 2000000, "13947136803689213906"},
}}

var everydayGroup = group{"everyday", "text, containers and loops, written plainly", []compiler{gcc, clang, goCompiler, rust}, []workload{
	{"intmap", 500000, "5272382660033261868"},
	{"sorting", 1000000, "14186052345153413771"},
	{"textscan", 60, "13716173038009347264"},
	{"formatting", 5000, "5730050831002098854"},
	{"grid", 80, "6282540243904151399"},
	{"shortlived", 1300000, "10620931538230675405"},
	{"interp", 6000, "13502360201222270145"},
	{"errors", 500, "7017266386578117072"},
}}

var formGroup = group{"forms", "counted objects, generators and closures", []compiler{gcc, clang, goCompiler}, []workload{
	{"avl", 300000, "133292 18"},
	{"generator", 150000, "15253442767112771824"},
	{"closure", 180000, "1760425771455060752"},
}}

// simdGroup is built for a processor with 32-byte vectors, and its C++ is written with intrinsics.
var simdGroup = group{"simd", "vector kernels", []compiler{gcc, clang}, []workload{
	{"simd", 400000, "16657125317342203980"},
}}

// choose returns what some words of the command line name of the groups that have a mean.
func choose(words []string) []group {
	var chosen []group
	for _, g := range []group{objectGroup, everydayGroup} {
		if !slices.Contains(words, "run") && !slices.Contains(words, g.name) {
			isUnwanted := func(w workload) bool { return !slices.Contains(words, w.name) }
			g.workloads = slices.DeleteFunc(slices.Clone(g.workloads), isUnwanted)
		}
		if len(g.workloads) > 0 {
			chosen = append(chosen, g)
		}
	}
	return chosen
}
