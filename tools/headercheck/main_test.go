package main

import (
	"strings"
	"testing"

	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/testenv"
)

func TestSample(t *testing.T) {
	if testenv.Need(t, "gcc"); target.Host().OS != "linux" {
		t.Skip("the headers are Linux's")
	}
	var out strings.Builder
	err := run(&out, []string{"/usr/include/netinet", "/usr/include/linux/bpf.h", "/usr/include/linux/videodev2.h", "/usr/include/linux/cciss_defs.h"})
	if err != nil || strings.Contains(out.String(), " 0 records") {
		t.Errorf("%v\n%s", err, &out)
	}
}
