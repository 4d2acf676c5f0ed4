package servers

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/testenv"
)

const (
	httpLargestHead = 8 << 10
	httpLargestBody = 1 << 20
	httpCapacity    = 64 << 20
)

func TestHTTP(t *testing.T) {
	t.Parallel()
	program := build(t, "http/main.vp")
	t.Run("curl", func(t *testing.T) { testCurl(t, start(t, program, "0")) })
	t.Run("framing", func(t *testing.T) { testFraming(t, start(t, program, "0")) })
	t.Run("capacity", func(t *testing.T) { testCapacity(t, start(t, program, "0")) })
	t.Run("stalls", func(t *testing.T) { testHTTPStalls(t, start(t, program, "0", "0.2")) })
	t.Run("descriptors", func(t *testing.T) { testFewDescriptors(t, program) })
	t.Run("mutations", func(t *testing.T) { testHTTPMutations(t, start(t, program, "0")) })
}

func testCurl(t *testing.T, s server) {
	curl, url := testenv.Need(t, "curl"), "http://"+net.JoinHostPort(host, s.port)
	largest := strings.Repeat("v", httpLargestBody)
	for _, step := range []struct{ args, stdin, want string }{
		{"URL/colour", "", "404 1;"},
		{"-X PUT -d blue URL/colour URL/colour", "", "201 1;204 0;"}, // the second needs no new connection
		{"URL/colour URL/other URL/colour", "", "blue200 1;404 0;blue200 0;"},
		{"--http1.0 URL/colour URL/colour", "", "blue200 1;blue200 1;"},
		{"-d red URL/colour", "", "405 1;"},
		{"-T - URL/chunked", "red", "411 1;"},
		{"-X PUT -H Expect:100-continue --expect100-timeout 600 --data-binary @- URL/large", largest, "201 1;"},
		{"-X PUT --data-binary @- URL/large", largest + "v", "413 1;"},
		{"URL/large", "", largest + "200 1;"},
		{"-H Long:" + strings.Repeat("x", httpLargestHead) + " URL/colour", "", "431 1;"},
		{"-H Host: URL/colour", "", "400 1;"},
		{"-X DELETE URL/colour URL/colour", "", "204 1;404 0;"},
	} {
		args := []string{"-q", "-sS", "--noproxy", "*", "--max-time", "100", "-w", "%{http_code} %{num_connects};"}
		cmd := exec.CommandContext(t.Context(), curl, append(args, strings.Fields(strings.ReplaceAll(step.args, "URL", url))...)...)
		cmd.Stdin = strings.NewReader(step.stdin)
		if got, err := cmd.CombinedOutput(); err != nil || string(got) != step.want {
			t.Errorf("curl %.80s: %v; got %.80q, want %.80q", step.args, err, got, step.want)
		}
	}
}

func httpGet(path string) string { return "GET " + path + " HTTP/1.1\r\nHost: h\r\n\r\n" }

func httpPut(path, value string) string {
	return fmt.Sprintf("PUT %s HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", path, len(value), value)
}

// converse sends all that a client has to say, and returns the status and the body of each answer.
func converse(t *testing.T, s server, sent []byte) (answers []string) {
	t.Helper()
	conn, err := net.Dial("tcp", net.JoinHostPort(host, s.port))
	must(t, err)
	tcp := conn.(*net.TCPConn)
	defer func() {
		_ = tcp.SetLinger(0) // or a long run would use up the ports
		_ = tcp.Close()
	}()
	must(t, tcp.SetDeadline(time.Now().Add(patience)))
	_, err = tcp.Write(sent)
	must(t, errors.Join(err, tcp.CloseWrite()))
	received, err := io.ReadAll(tcp)
	must(t, err)
	for reader := bufio.NewReader(bytes.NewReader(received)); ; {
		if _, err := reader.Peek(1); err != nil {
			return answers
		}
		answer, err := readAnswer(reader)
		if err != nil {
			t.Fatalf("%v in the answer to %q:\n%q", err, sent, received)
		}
		answers = append(answers, answer)
	}
}

func readAnswer(reader *bufio.Reader) (string, error) {
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, string(body)), errors.Join(err, response.Body.Close())
}

func testFraming(t *testing.T, s server) {
	with := func(header string) string {
		return "PUT /k HTTP/1.1\r\nHost: h\r\n" + header + "\r\n\r\n" + httpGet("/k")
	}
	ofSize := func(size int) string { return httpGet("/" + strings.Repeat("k", size-len(httpGet("/")))) }
	for _, c := range []struct{ sent, want string }{
		{httpPut("/a", "\r\n\r\n") + httpGet("/a") + httpPut("/a", "") + "\r\n" + httpGet("/a"), "201,200\r\n\r\n,204,200"},
		{"GET /b HTTP/1.1\r\nhOST:h\r\nConnection: TE, Close\r\n\r\n" + httpGet("/a"), "404"},
		{"POST /b HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nGET" + httpGet("/b"), "405,404"},
		{httpGet("/b") + strings.TrimSuffix(httpPut("/b", "cut short"), "short"), "404"},
		{ofSize(httpLargestHead) + ofSize(httpLargestHead+1), "404,431"},
		{strings.Repeat("endless ", 10_000), "431"},
		{"GET /b HTTP/2.0\r\nHost: h\r\n\r\n", "400"},
		{"\r\n\r\n", "400"},
		{httpGet("/\x00"), "400"},
		{with("Other: 1"), "411"},
		{with("Content-Length: 1\r\nTransfer-Encoding: chunked"), "411"},
		{with("Content-Length: 4294967296"), "413"},
		{with("Content-Length: -1"), "400"},
		{with("Content-Length: 1\r\nContent-Length: 2"), "400"},
		{with("Content-Length : 1"), "400"},
		{with("Other: 1\nContent-Length: 1"), "400"},
	} {
		if got := strings.Join(converse(t, s, []byte(c.sent)), ","); got != c.want {
			t.Errorf("%.200q: got %q, want %q", c.sent, got, c.want)
		}
	}
}

func testCapacity(t *testing.T, s server) {
	value := strings.Repeat("v", httpLargestBody)
	const fitting = httpCapacity/httpLargestBody - 1 // since keys count too
	var sent bytes.Buffer
	for i := range fitting + 1 {
		sent.WriteString(httpPut(fmt.Sprint("/", i), value))
	}
	sent.WriteString(httpPut("/0", "") + httpPut("/last", value))
	want := append(slices.Repeat([]string{"201"}, fitting), "413", "204", "201")
	if got := converse(t, s, sent.Bytes()); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The server must hang up on a client that sends nothing, stops halfway, or never reads.
func testHTTPStalls(t *testing.T, s server) {
	silent, halfway, deaf := s.dial(t, "tcp"), s.dial(t, "tcp"), s.dial(t, "tcp")
	_, _ = io.WriteString(halfway, "GET /") // on a busy machine it may have hung up already
	_, err := io.WriteString(deaf, httpPut("/k", strings.Repeat("v", 50_000)))
	for err == nil {
		_, err = io.WriteString(deaf, strings.Repeat(httpGet("/k"), 1000))
	}
	_, silentErr := io.ReadAll(silent)
	_, halfwayErr := io.ReadAll(halfway)
	if err := errors.Join(err, silentErr, halfwayErr); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}

// With more clients than descriptors, the rest must wait their turn.
func testFewDescriptors(t *testing.T, program string) {
	const limit = 16
	cmd := command(t.Context(), "sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$0" 0 2>&1`, limit), program)
	stdout, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	_, port, _ := strings.Cut(lines.Text(), host+":")
	var clients []net.Conn
	for range limit {
		clients = append(clients, server{port}.dial(t, "tcp"))
	}
	if lines.Scan(); !strings.Contains(lines.Text(), "cannot accept") {
		t.Errorf("the server said %q", lines.Text())
	}
	for _, client := range clients {
		_, err := io.WriteString(client, httpGet("/k"))
		must(t, err)
		_, err = readAnswer(bufio.NewReader(client))
		must(t, errors.Join(err, client.Close()))
	}
	must(t, errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()))
}

// Whatever it is sent, the server must give well-formed answers, hang up, and keep what it has stored.
func testHTTPMutations(t *testing.T, s server) {
	random := rand.New(rand.NewPCG(*seed, 80))
	originals := []string{
		httpGet("/a"),
		httpPut("/a", "a value") + httpGet("/a"),
		"DELETE /a HTTP/1.1\r\nHost: h\r\nConnection: keep-alive, close\r\n\r\n",
		"PUT /b HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nok",
		"GET /b HTTP/1.0\r\nAccept: */*\r\n\r\n",
	}
	words := bytes.Split([]byte("\r\n|\r\n\r\n|\n| |:|\t|\x00|\xff|\xc3|-|0|99999999999999999999|1048576|PUT|HTTP/1.0|"+
		"Content-Length: 5\r\n|Transfer-Encoding: chunked\r\n|"+strings.Repeat("x", httpLargestHead)), []byte("|"))
	converse(t, s, []byte(httpPut("/the-witness", "unharmed")))
	counts := map[string]int{}
	for range *requests {
		sent := mutate(random, []byte(originals[random.IntN(len(originals))]), words)
		answers := converse(t, s, sent)
		for _, answer := range answers {
			counts[answer[:3]]++
		}
		// Only a request that is cut short may go unanswered.
		mayHaveBody := bytes.Contains(bytes.ToLower(sent), []byte("content-length"))
		if len(answers) == 0 && bytes.Contains(sent, []byte("\r\n\r\n")) && !mayHaveBody {
			t.Fatalf("there is no answer to %q", sent)
		}
	}
	t.Log("answers by status:", counts)
	if got := converse(t, s, []byte(httpGet("/the-witness"))); !slices.Equal(got, []string{"200unharmed"}) {
		t.Errorf("afterwards, a stored value is %q", got)
	}
	// Leave a request unfinished, so that SIGINT has a task to cancel.
	conn, err := net.Dial("tcp", net.JoinHostPort(host, s.port))
	must(t, err)
	time.AfterFunc(patience, func() { _ = conn.Close() })
	_, err = io.WriteString(conn, httpGet("/none")+"GET /")
	must(t, err)
	_, err = readAnswer(bufio.NewReader(conn))
	must(t, err)
}
