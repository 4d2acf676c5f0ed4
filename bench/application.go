package main

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A unit is about 60 lines of classes, lists, dicts, f-strings and exceptions. Each $name is filled in.
var (
	//go:embed application/unit.vp.txt
	viperUnit string
	//go:embed application/unit.go.txt
	goUnit string
)

const unitsInModule = 4

// application is one generated program, in Viper and in Go. Each unit calls one in an earlier module.
type application struct {
	folder  string
	modules int
	seed    uint64 // changes the code, so that no cache has seen it
	lines   int    // of Viper, once it is written
}

func (a *application) path(name string) string { return filepath.Join(a.folder, name) }

func (a *application) write() error {
	viper, inGo := a.mainSources()
	files := map[string]string{"main.vp": viper, "main.go": inGo, "go.mod": "module app\ngo 1.24\n"}
	for module := range a.modules {
		maps.Copy(files, a.moduleFiles(module, false))
	}
	for name, text := range files {
		if filepath.Ext(name) == ".vp" {
			a.lines += strings.Count(text, "\n")
		}
	}
	return a.writeFiles(files)
}

// edit changes one line of one module.
func (a *application) edit() error { return a.writeFiles(a.moduleFiles(a.modules/2, true)) }

func (a *application) writeFiles(files map[string]string) error {
	for name, text := range files {
		path := a.path(name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (a *application) moduleFiles(module int, edited bool) map[string]string {
	random := rand.New(rand.NewPCG(a.seed, uint64(module)))
	var imports []int
	var viper, inGo string
	for unit := range unitsInModule {
		names := map[string]string{
			"id":     fmt.Sprintf("M%dU%d", module, unit),
			"unit":   strconv.Itoa(unit),
			"extra":  strconv.Itoa(1 + random.IntN(40)),
			"factor": strconv.Itoa(1 + random.IntN(9999)),
			"least":  "2",
			"call":   "1",
		}
		if edited && unit == 0 {
			names["least"] = "3"
		}
		if module > 0 {
			callee := random.IntN(module)
			imports = append(imports, callee)
			names["call"] = fmt.Sprintf("m%d.run%d(depth - 1)", callee, unit)
		}
		fill := func(name string) string { return names[name] }
		viper += os.Expand(viperUnit, fill)
		inGo += exported(os.Expand(goUnit, fill))
	}
	slices.Sort(imports)
	viperImports, goImports := importLines(slices.Compact(imports))
	name := fmt.Sprint("m", module)
	return map[string]string{
		name + ".vp":   viperImports + viper,
		name + "/m.go": "package " + name + "\n" + `import ("fmt"; "slices"; "strings")` + "\n" + goImports + inGo,
	}
}

func (a *application) mainSources() (viper, inGo string) {
	var modules []int
	var sums strings.Builder
	for module := range a.modules {
		modules = append(modules, module)
		var calls []string
		for unit := range unitsInModule {
			calls = append(calls, fmt.Sprintf("m%d.run%d(2)", module, unit))
		}
		fmt.Fprintf(&sums, "    total += %s\n", strings.Join(calls, " + "))
	}
	viper, inGo = importLines(modules)
	viper += "def main():\n    total = 0\n" + sums.String() + "    print(total)\n"
	inGo = "package main\nimport \"fmt\"\n" + inGo + "func main() {\ntotal := 0\n" + exported(sums.String()) + "fmt.Println(total)\n}\n"
	return viper, inGo
}

func importLines(modules []int) (viper, inGo string) {
	for _, module := range modules {
		viper += fmt.Sprintf("import m%d\n", module)
		inGo += fmt.Sprintf("import \"app/m%d\"\n", module)
	}
	return viper, inGo
}

// exported spells the calls between modules as Go needs them.
func exported(code string) string { return strings.ReplaceAll(code, ".run", ".Run") }
