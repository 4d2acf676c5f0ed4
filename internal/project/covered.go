package project

import (
	"slices"

	"github.com/viper/viper/internal/ospath"
)

// Covered says which files a report of coverage counts.
type Covered struct {
	// Files are counted even if no test imports them. A module that is imported only under a cif is not among them.
	Files   []string
	project *Project
}

// Covered returns the files of the source folder, apart from tests, benchmarks and inner projects. For a file or a folder
// that was named alone, they are those of the project around it. With no such project, a file has only what it imports.
func (p *Project) Covered() (*Covered, error) {
	named := p.Folder
	if p.File != "" {
		named = ospath.Dir(p.File)
	}
	c := &Covered{project: p}
	around, _ := enclosing(named) // Open has warned of a project file that cannot be read
	_, noProgram := inFolder(named).Root()
	isPart := p.File != "" || manifestIn(named) == "" && noProgram != nil
	switch {
	case isPart && around != nil && around.holds(named):
		c.project = around
	case p.File != "":
		return &Covered{Files: []string{p.File}, project: inFolder(named)}, nil
	}
	files, err := c.project.ownFiles()
	c.Files = slices.DeleteFunc(c.project.withoutConditional(files), func(path string) bool { return !c.isCounted(path) })
	return c, err
}

// Has reports whether a file that a program has imported is counted. Its path has its links followed.
func (c *Covered) Has(path string) bool {
	return isWithin(c.project.SourceDir, path) && c.isCounted(path)
}

func (c *Covered) isCounted(path string) bool {
	p := c.project
	holdsFile := func(folder string) bool {
		holdsAllSources := isWithin(folder, ospath.Real(p.SourceDir)) || isSameFolder(folder, p.SourceDir)
		return isWithin(folder, ospath.Real(path)) && !holdsAllSources
	}
	return !slices.ContainsFunc(append(p.benchFolders(), p.testsFolder()), holdsFile) && !p.isInInnerProject(path)
}

func isWithin(folder, realPath string) bool {
	_, isBelow := ospath.Below(ospath.Real(folder), realPath)
	return isBelow
}
