// Release builds the archives of a release, and their checksums. The same source gives the same bytes.
//
//	go run ./tools/release [-o dist] [-platforms linux/amd64,…] v1.2.3
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/viper/viper/internal/atomicfile"
)

const (
	module    = "github.com/viper/viper"
	platforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"
)

var versionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[\w.]+)?$`)

func main() {
	log.SetFlags(0)
	folder := flag.String("o", "dist", "write the archives to `DIR`")
	chosen := flag.String("platforms", platforms, "build for this `LIST` of GOOS/GOARCH")
	flag.Parse()
	if flag.NArg() != 1 || !versionPattern.MatchString(flag.Arg(0)) {
		log.Fatal("usage, from the repository's root: go run ./tools/release [-o DIR] [-platforms LIST] v1.2.3")
	}
	if err := release(flag.Arg(0), strings.Split(*chosen, ","), *folder); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(version string, platforms []string, folder string) error {
	documents, err := collect(os.DirFS("."), "LICENSE", "README.md", "docs")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		program, err := build(version, system, arch)
		if err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		name, pack, suffix := fmt.Sprintf("viper-%s-%s-%s", version, system, arch), packTar, ".tar.gz"
		if system == "windows" {
			program.name, pack, suffix = "viper.exe", packZip, ".zip"
		}
		archive, err := pack(name, append([]member{program}, documents...))
		if err != nil {
			return err
		}
		path := filepath.Join(folder, name+suffix)
		if err := atomicfile.Write(path, archive, 0o666); err != nil {
			return err
		}
		fmt.Println(path)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name+suffix)
	}
	return atomicfile.Write(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

func build(version, system, arch string) (member, error) {
	work, err := os.MkdirTemp("", "viper-release-")
	if err != nil {
		return member{}, err
	}
	defer func() { _ = os.RemoveAll(work) }() // the system clears what is left
	path := filepath.Join(work, "viper")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", path,
		"-ldflags=-s -w -X "+module+"/internal/driver.version="+version, module+"/cmd/viper")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := cmd.Run(); err != nil {
		return member{}, err
	}
	data, err := os.ReadFile(path)
	return member{"viper", data, 0o755}, err
}
