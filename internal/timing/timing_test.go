package timing

import "testing"

func TestSummaries(t *testing.T) {
	for report, want := range map[string]string{
		"10\n100\n110\n90\n105\n5000\n": "10.5 ns ± 4.8% (9.00 ns to 500 ns; 5 samples of 10 calls)",
		"1\r\n1000\r\n3000\r\n":         "2.00 µs ± 50.0% (1.00 µs to 3.00 µs; 2 samples of 1 call)",
		"2 1999200":                     "1.00 ms ± 0.0% (1.00 ms to 1.00 ms; 1 samples of 2 calls)",
		"1 1200000000000":               "1200 s ± 0.0% (1200 s to 1200 s; 1 samples of 1 call)",
	} {
		s, err := Parse(report)
		if err != nil || s.String() != want {
			t.Errorf("%q gives %v, %v; want %s", report, s, err, want)
		}
	}
}

func TestDamagedReports(t *testing.T) {
	for _, report := range []string{"", "10\n", "0\n5\n", "1\n-5\n", "1\nfive\n"} {
		if s, err := Parse(report); err == nil {
			t.Errorf("%q gives %v", report, s)
		}
	}
}
