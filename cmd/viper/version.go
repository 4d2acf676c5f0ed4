package main

import (
	"fmt"
	"strings"

	"github.com/viper/viper/internal/cache"
	"github.com/viper/viper/internal/driver"
	"github.com/viper/viper/internal/target"
	"github.com/viper/viper/internal/toolchain"
)

type versionCommand struct {
	CC string `name:"cc" env:"VIPER_CC" placeholder:"COMMAND" help:"Describe this C compiler."`
}

func (c *versionCommand) Run(s *session) error {
	fmt.Printf("viper %s for %s\n", driver.Version(), toolchain.DefaultTarget(c.CC))
	if err := s.openCache(); err != nil {
		return err
	}
	if tools, err := s.driver.Toolchain(s.ctx, &driver.Request{Source: driver.Source{CC: c.CC}}); err != nil {
		fmt.Println("compiler:", err)
	} else {
		fmt.Println("compiler:", tools)
	}
	if folder, err := cache.Folder(); err != nil || s.driver.Cache.Temporary {
		fmt.Println("cache:    none; set VIPER_CACHE to a folder that can be written")
	} else {
		fmt.Println("cache:   ", folder)
	}
	fmt.Println("targets: ", strings.Join(triples(), " "))
	return nil
}

func triples() []string {
	var list []string
	for _, t := range target.All() {
		list = append(list, t.Triple)
	}
	return list
}
