// Package servers tests the modules that servers need, and the servers in examples/ as their clients see them.
// It uses only 127.0.0.1, and Unix sockets in temporary folders.
//
//	go test ./tests/servers -seed 7 -requests 100000
package servers
