package servers

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/viper/viper/internal/testenv"
)

const (
	dnsHeaderSize   = 12
	dnsLargestQuery = 4096
	dnsFormatError  = 1
	dnsZoneStart    = "$ORIGIN example.test.\n@ SOA ns admin 1 2 3 4 5\n"
)

func TestDNS(t *testing.T) {
	t.Parallel()
	program, zone := build(t, "dns/main.vp"), example("dns/example.zone")
	t.Run("dig", func(t *testing.T) { testDig(t, start(t, program, zone, "0")) })
	t.Run("aliases", func(t *testing.T) { testAliases(t, program) })
	t.Run("pointers", func(t *testing.T) { testPointers(t, start(t, program, zone, "0")) })
	t.Run("limits", func(t *testing.T) { testDNSLimits(t, start(t, program, zone, "0", "600")) })
	t.Run("stalls", func(t *testing.T) { testDNSStalls(t, start(t, program, zone, "0", "0.1")) })
	t.Run("mutations", func(t *testing.T) { testDNSMutations(t, start(t, program, zone, "0", "600")) })
	t.Run("zones", func(t *testing.T) { testBadZones(t, program) })
}

// requireDig asks a question, and looks for each wanted text in what dig prints, with its blanks made single.
func requireDig(t *testing.T, s server, question string, wanted ...string) {
	t.Helper()
	args := append([]string{"-r", "@" + host, "-p", s.port, "+time=60", "+tries=1"}, strings.Fields(question)...)
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "dig"), args...).CombinedOutput()
	got := strings.Join(strings.Fields(string(out)), " ")
	for _, want := range wanted {
		if err != nil || !strings.Contains(got, want) || strings.Contains(got, "malformed") {
			t.Errorf("dig %s: %v; want %q in:\n%s", question, err, want, out)
		}
	}
}

func testDig(t *testing.T, s server) {
	const soa = "IN SOA ns1.example.test. hostmaster.example.test. 1 7200 900 1209600 300"
	for question, wanted := range map[string][]string{
		"example.test SOA":                      {"NOERROR", "flags: qr aa rd;", "3600 " + soa},
		"example.test NS +noedns":               {"IN NS ns1.example.test.", "IN NS ns2.example.test.", "rcvd: 66"},
		"example.test MX +tcp":                  {"IN MX 10 mail.example.test."},
		"example.test ANY":                      {"ANSWER: 5,"},
		"WwW.Example.TEST A":                    {";WwW.Example.TEST. IN A", "ANSWER: 2,", "60 IN A 192.0.2.80"},
		"web.example.test AAAA":                 {"60 IN AAAA 2001:db8::80"},
		"blog.example.test A":                   {"NOERROR", "IN CNAME blog.elsewhere.test.", "AUTHORITY: 0,"},
		"motto.example.test TXT":                {`"first; still text" "second"`},
		"none.example.test A":                   {"NXDOMAIN", "300 " + soa},
		"lab.example.test A":                    {"NOERROR", "ANSWER: 0,", "300 " + soa},
		"other.test A":                          {"REFUSED", "flags: qr rd;"},
		"example.test SOA +opcode=2":            {"NOTIMP"},
		"example.test SOA +edns=1 +noednsneg":   {"BADVERS"},
		"long.example.test TXT":                 {"ANSWER: 6,", "(UDP)"},
		"long.example.test TXT +noedns +ignore": {"flags: qr aa tc rd;", "ANSWER: 0,"},
		"long.example.test TXT +bufsize=600":    {"Truncated, retrying in TCP", "ANSWER: 6,"},
	} {
		requireDig(t, s, question, wanted...)
	}
}

func writeZone(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.zone")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func testAliases(t *testing.T, program string) {
	s := start(t, program, writeZone(t, dnsZoneStart+"a CNAME b\nb CNAME a\nlost CNAME none\n"), "0")
	requireDig(t, s, "a.example.test A", "SERVFAIL")
	requireDig(t, s, "a.example.test CNAME", "NOERROR", "ANSWER: 1,")
	requireDig(t, s, "lost.example.test A", "NXDOMAIN", "ANSWER: 1, AUTHORITY: 1,")
}

func testBadZones(t *testing.T, program string) {
	for line, why := range map[string]string{
		"a A 127.0.0":                       "not an address",
		"a MX 65536 b":                      "65536",
		"a MX b":                            "expected 2 fields",
		"a SRV 1":                           "SRV",
		"a..b A 127.0.0.1":                  "not a valid name",
		"* A 127.0.0.1":                     "not a valid name",
		"other.test. A 127.0.0.1":           "outside the zone",
		"a NS b":                            "delegations",
		"@ CNAME b":                         "only record",
		"@ SOA ns admin 1 2 3 4 5":          "must be the SOA",
		`a TXT "open`:                       "not closed",
		`a TXT ( "b" )`:                     "parentheses",
		"a TXT " + strings.Repeat("x", 256): "too long",
	} {
		cmd := command(t.Context(), program, writeZone(t, dnsZoneStart+line), "0")
		out, _ := cmd.CombinedOutput()
		if text := string(out); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(text, ":3: ") || !strings.Contains(text, why) {
			t.Errorf("%s: want status 1 and %q at line 3, got %v and %q", line, why, cmd.ProcessState, out)
		}
	}
}

// dnsLabel returns that many letters after their number.
func dnsLabel(length int) []byte {
	return append([]byte{byte(length)}, bytes.Repeat([]byte("x"), length)...)
}

// dnsQuery asks for a type of record of a name in its form on the wire, and may have additional records.
func dnsQuery(name string, kind byte, additional ...string) []byte {
	header := []byte{0x12, 0x34, 1, 0, 0, 1, 0, 0, 0, 0, 0, byte(len(additional))}
	return slices.Concat(header, []byte(name), []byte{0, kind, 0, 1}, []byte(strings.Join(additional, "")))
}

const (
	dnsApex    = "\x07example\x04test\x00"
	dnsOptions = "\x00\x00\x29\x04\xd0\x00\x00\x00\x00\x00\x00"
	dnsNoData  = "\x00\x10\x00\x01\x00\x00\x00\x00\x00\x00" // what follows the name of an empty record
)

// dnsFrame puts a message after its length.
func dnsFrame(message []byte) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(message))), message...)
}

// dnsExchange sends a query by TCP or UDP, and returns the response.
func dnsExchange(conn net.Conn, query []byte) ([]byte, error) {
	_, isStream := conn.(*net.TCPConn)
	if isStream {
		query = dnsFrame(query)
	}
	if _, err := conn.Write(query); err != nil {
		return nil, err
	}
	if isStream {
		return dnsReadFrame(conn)
	}
	response := make([]byte, 2048)
	n, err := conn.Read(response)
	return response[:n], err
}

func dnsReadFrame(conn net.Conn) ([]byte, error) {
	var length uint16
	if err := binary.Read(conn, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err := io.ReadFull(conn, message)
	return message, err
}

func requireStatus(t *testing.T, conn net.Conn, query []byte, want byte) {
	t.Helper()
	response, err := dnsExchange(conn, query)
	must(t, err)
	if !dnsIsWellFormed(response) || response[3]&0xF != want {
		t.Errorf("%x: want status %d, got %x", query, want, response)
	}
}

// requireDropped waits until the server ends a connection, with no more to say.
func requireDropped(t *testing.T, conn net.Conn) {
	t.Helper()
	if n, err := conn.Read(make([]byte, 1)); n > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the connection is still open: %d bytes, %v", n, err)
	}
}

func testPointers(t *testing.T, s server) {
	conn := s.dial(t, "udp")
	requireStatus(t, conn, dnsQuery(dnsApex, 6, "\x01a\xc0\x0c"+dnsNoData), 0)
	for _, query := range [][]byte{
		dnsQuery("\xc0\x0c", 1),                          // to itself
		dnsQuery("\x01a\xc0\x0c", 1),                     // to the start of its own name
		dnsQuery("\xc0\x0e\xc0\x0c", 1),                  // to each other
		dnsQuery("\xc0\x04", 1),                          // into the header
		dnsQuery("\xff\xff", 1),                          // past the end
		dnsQuery("\x40a\x00", 1),                         // a kind of label that does not exist
		dnsQuery(dnsApex, 6, "\x01a\xc0\x1e"+dnsNoData),  // a loop in a later record
		dnsQuery(dnsApex, 6, dnsOptions, dnsOptions),     // EDNS twice
		dnsQuery(strings.Repeat("\x01a", 128)+"\x00", 1), // 257 bytes
	} {
		requireStatus(t, conn, query, dnsFormatError)
	}
}

func testDNSLimits(t *testing.T, s server) {
	query := dnsQuery(dnsApex, 6)

	oversized := s.dial(t, "tcp")
	_, err := oversized.Write(binary.BigEndian.AppendUint16(nil, dnsLargestQuery+1))
	must(t, err)
	requireDropped(t, oversized)

	talkative := s.dial(t, "tcp")
	_, err = talkative.Write(bytes.Repeat(dnsFrame(query), 100))
	must(t, err)
	for range 100 {
		_, err = dnsReadFrame(talkative)
		must(t, err)
	}
	requireDropped(t, talkative)

	var crowd []net.Conn
	for range 65 {
		crowd = append(crowd, s.dial(t, "tcp"))
	}
	requireDropped(t, crowd[0])
	requireStatus(t, crowd[1], query, 0)
	requireStatus(t, crowd[64], query, 0)
	requireStatus(t, s.dial(t, "udp"), query, 0)
}

func testDNSStalls(t *testing.T, s server) {
	silent, trickling := s.dial(t, "tcp"), s.dial(t, "tcp")
	requireStatus(t, s.dial(t, "udp"), dnsQuery(dnsApex, 6), 0)
	for _, b := range dnsFrame(make([]byte, dnsLargestQuery)) {
		if _, err := trickling.Write([]byte{b}); err != nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	requireDropped(t, trickling)
	requireDropped(t, silent)
}

// Each query must get one well-formed response with its id, and anything else none.
func testDNSMutations(t *testing.T, s server) {
	random := rand.New(rand.NewPCG(*seed, 0))
	queries := [][]byte{
		dnsQuery(dnsApex, 255), dnsQuery("\x03www"+dnsApex, 28, dnsOptions), dnsQuery("\x04long"+dnsApex, 16),
		dnsQuery("\x04none"+dnsApex, 1, "\x01a\xc0\x0c"+dnsNoData, "\xc0\x23"+dnsNoData, dnsOptions),
	}
	words := [][]byte{{0}, {0xff, 0xff}, {0xc0, 0x0c}, {0xc0, 0x23}, dnsLabel(1), dnsLabel(63), []byte(dnsOptions)}
	datagrams := s.dial(t, "udp")
	statuses := map[byte]int{}
	for i := range *requests {
		query := mutate(random, queries[random.IntN(len(queries))], words)
		isQuery := len(query) >= dnsHeaderSize && query[2]&0x80 == 0
		conn := datagrams
		if i%10 == 0 {
			conn = s.dial(t, "tcp")
			isQuery = isQuery && len(query) <= dnsLargestQuery
		}
		must(t, conn.SetDeadline(time.Now().Add(patience)))
		if isQuery || conn != datagrams {
			response, err := dnsExchange(conn, query)
			isRight := err == nil && dnsIsWellFormed(response) && bytes.HasPrefix(query, response[:2])
			if isRight != isQuery || errors.Is(err, os.ErrDeadlineExceeded) {
				t.Fatalf("request %d, %x: got %x, %v", i, query, response, err)
			}
			if isRight {
				statuses[response[3]&0xF]++
			}
		} else {
			_, err := conn.Write(query)
			must(t, err)
			requireStatus(t, conn, queries[0], 0)
		}
		if conn != datagrams {
			must(t, conn.Close())
		}
	}
	t.Logf("responses by status: %v", statuses)
}

// dnsIsWellFormed reports whether a message is a response that holds exactly what its header counts.
func dnsIsWellFormed(message []byte) bool {
	if len(message) < dnsHeaderSize || message[2]&0x80 == 0 {
		return false
	}
	word := func(at int) int { return int(binary.BigEndian.Uint16(message[at:])) }
	at := dnsHeaderSize
	for range word(4) {
		at = dnsSkipName(message, at) + 4
	}
	for range word(6) + word(8) + word(10) {
		if at = dnsSkipName(message, at) + 10; at > len(message) {
			return false
		}
		at += word(at - 2)
	}
	return at == len(message)
}

// dnsSkipName returns where a name ends, which is past the end of the message if it is malformed.
func dnsSkipName(message []byte, start int) int {
	for at := start; at < len(message); at += 1 + int(message[at]) {
		if message[at] == 0 {
			return at + 1
		}
		if message[at] >= 0xC0 && at+2 <= len(message) {
			target := int(binary.BigEndian.Uint16(message[at:]) & 0x3FFF)
			if target < start && dnsSkipName(message, target) <= start {
				return at + 2
			}
		}
		if message[at] > 63 {
			break
		}
	}
	return len(message) + 1
}
