// Servers measures examples/http beside the same server in Go's net/http, on 127.0.0.1, and a queue.Queue beside a
// channel. It runs on Linux, from the root of the repository, and needs wrk.
//
//	go run ./bench/servers
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

var (
	viper       = flag.String("viper", "", "the compiler's `program`; by default it is built")
	seconds     = flag.Int("seconds", 1, "how long wrk runs in each round")
	rounds      = flag.Int("rounds", 5, "how many rounds to take the median of")
	clients     = flag.Int("clients", 64, "how many connections wrk keeps busy")
	connections = flag.Int("idle", 10_000, "how many idle connections to open")
	serve       = flag.Bool("serve", false, "only be the Go server, on a free port")
)

// measure is one row of the table. Its figures come in turns, so that a busy machine slows both alike.
type measure struct {
	name, target string
	viper, inGo  func() (float64, error)
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	action := compare
	if *serve {
		action = serveInGo
	}
	if err := action(); err != nil {
		log.Fatal(err)
	}
}

func compare() (err error) {
	if min(*seconds, *rounds, *clients, *connections) < 1 {
		return errors.New("every count must be at least 1")
	}
	folder, err := os.MkdirTemp("", "viper-servers")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	measures, err := prepare(folder)
	if err != nil {
		return err
	}
	fmt.Println("| measure | Viper | Go | Viper / Go | target |\n|---|--:|--:|--:|---|")
	for _, m := range measures {
		if err := m.report(); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}

// prepare builds the programs in a folder.
func prepare(folder string) ([]measure, error) {
	httpServer, queue := filepath.Join(folder, "http"), filepath.Join(folder, "queue")
	var commands [][]string
	if *viper == "" {
		*viper = filepath.Join(folder, "viper")
		commands = append(commands, []string{"go", "build", "-o", *viper, "./cmd/viper"})
	}
	commands = append(commands,
		[]string{*viper, "build", "--release", "-o", httpServer, "examples/http/main.vp"},
		[]string{*viper, "build", "--release", "-o", queue, "bench/servers/messages.vp"})
	for _, args := range commands {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%v: %w\n%s", args, err, out)
		}
	}
	self, err := os.Executable()
	ofServers := func(name, target string, take func(*server) (float64, error)) measure {
		return measure{name, target, onNewServer(take, httpServer, "0"), onNewServer(take, self, "-serve")}
	}
	return []measure{
		ofServers("requests for each second of processor time", "at least 1.5", requestRate),
		ofServers(fmt.Sprintf("KiB resident with %d idle connections", *connections), "under 0.25", idleMemory),
		{"messages a second between two threads", "at least 1", queueRate(queue), channelRate},
	}, err
}

func (m measure) report() error {
	var ours, theirs []float64
	for range *rounds {
		a, errA := m.viper()
		b, errB := m.inGo()
		if err := errors.Join(errA, errB); err != nil {
			return err
		}
		ours, theirs = append(ours, a), append(theirs, b)
	}
	a, b := median(ours), median(theirs)
	fmt.Printf("| %s | %.0f | %.0f | %.2f | %s |\n", m.name, a, b, a/b, m.target)
	return nil
}

func median(figures []float64) float64 { return slices.Sorted(slices.Values(figures))[len(figures)/2] }
