package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// This file starts a server, loads it, and reads what that cost from /proc.

const (
	host  = "127.0.0.1"
	path  = "/greeting"
	value = "Hello from the key-value store, which keeps these 64 bytes here."

	ticksPerSecond = 100 // in /proc, on every Linux that Viper runs on
)

// server is a running one, which has the value.
type server struct {
	pid     int
	address string
}

// onNewServer returns a function that starts a server, takes a figure from it, and ends it.
func onNewServer(take func(*server) (float64, error), program string, args ...string) func() (float64, error) {
	return func() (figure float64, err error) {
		cmd := exec.Command(program, args...)
		cmd.Stderr = os.Stderr
		stdout, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, cmd.Process.Signal(os.Interrupt), cmd.Wait()) }()
		line, err := bufio.NewReader(stdout).ReadString('\n')
		if err != nil {
			return 0, err
		}
		_, port, _ := strings.Cut(strings.TrimSpace(line), host+":")
		s := &server{cmd.Process.Pid, net.JoinHostPort(host, port)}
		conn, err := s.ask(http.MethodPut, value, "")
		if err != nil {
			return 0, err
		}
		hangUp(conn)
		return take(s)
	}
}

// ask makes one request on a new connection, and leaves that open.
func (s *server) ask(method, body, want string) (*net.TCPConn, error) {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(conn, "%s %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", method, path, host, len(body), body)
	err = errors.Join(err, conn.SetDeadline(time.Now().Add(patience)), expect(conn, want))
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn.(*net.TCPConn), nil
}

func expect(conn net.Conn, want string) error {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return err
	}
	got, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices || string(got) != want {
		err = fmt.Errorf("the answer is %s, %q", response.Status, got)
	}
	return errors.Join(err, response.Body.Close())
}

// hangUp resets a connection, since one that is closed keeps its port for a minute.
func hangUp(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	_ = conn.Close()
}

// requestRate gives the GETs that wrk had answered, for each second that the server spent in user and system time.
func requestRate(s *server) (float64, error) {
	before, err := s.processorSeconds()
	if err != nil {
		return 0, err
	}
	out, err := exec.Command("wrk", "-t1", fmt.Sprint("-c", *clients), fmt.Sprint("-d", *seconds), "http://"+s.address+path).CombinedOutput()
	if err != nil || strings.Contains(string(out), "Non-2xx") || strings.Contains(string(out), "Socket errors") {
		return 0, errors.Join(err, fmt.Errorf("wrk failed:\n%s", out))
	}
	after, errAfter := s.processorSeconds()
	requests, err := numberIn(out, `(\d+) requests in`)
	return requests / (after - before), errors.Join(err, errAfter)
}

func (s *server) processorSeconds() (float64, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.pid))
	user, errUser := numberIn(stat, `\) (?:\S+ ){11}(\d+)`)
	system, errSystem := numberIn(stat, `\) (?:\S+ ){12}(\d+)`)
	return (user + system) / ticksPerSecond, errors.Join(err, errUser, errSystem)
}

// idleMemory gives the server's whole resident size, while it has many connections that have each made one request.
func idleMemory(s *server) (float64, error) {
	var open []*net.TCPConn
	defer func() {
		for _, conn := range open {
			hangUp(conn)
		}
	}()
	for range *connections {
		conn, err := s.ask(http.MethodGet, "", value)
		if err != nil {
			return 0, err
		}
		open = append(open, conn)
	}
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", s.pid))
	if len(descriptors) < *connections {
		return 0, errors.Join(err, errors.New("the server has not kept the connections open"))
	}
	status, errStatus := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	resident, err := numberIn(status, `VmRSS:\s+(\d+) kB`)
	return resident, errors.Join(errStatus, err)
}

// numberIn returns the number that a pattern's group matches.
func numberIn(text []byte, pattern string) (float64, error) {
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("nothing matches %s in %q", pattern, text)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
