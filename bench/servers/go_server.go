package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"time"
)

// This file is examples/http in net/http, with the same limits and the same headers in its answers.

const (
	largestHead = 8 << 10
	largestBody = 1 << 20
	capacity    = 64 << 20
	entryCost   = 128
	patience    = time.Minute
)

type store struct {
	sync.RWMutex
	values map[string][]byte
	used   int
}

func serveInGo() error {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return err
	}
	s := &http.Server{Handler: &store{values: map[string][]byte{}}, MaxHeaderBytes: largestHead, ReadTimeout: patience, WriteTimeout: patience}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	context.AfterFunc(interrupted, func() { _ = s.Close() })
	fmt.Println("listening on", listener.Addr())
	if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Date"] = nil // the example sends none
	switch r.Method {
	case http.MethodGet:
		s.get(w, r.RequestURI)
	case http.MethodPut:
		w.WriteHeader(s.put(r))
	case http.MethodDelete:
		w.WriteHeader(s.remove(r.RequestURI))
	default:
		w.Header().Set("Allow", "GET, PUT, DELETE")
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (s *store) get(w http.ResponseWriter, key string) {
	s.RLock()
	found, isThere := s.values[key]
	s.RUnlock()
	if !isThere {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(found)))
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(found) // the client has gone
}

func (s *store) put(r *http.Request) (status int) {
	if r.Header.Get("Content-Length") == "" {
		return http.StatusLengthRequired
	}
	if r.ContentLength > largestBody {
		return http.StatusRequestEntityTooLarge
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return http.StatusBadRequest
	}
	s.Lock()
	defer s.Unlock()
	key := r.RequestURI
	earlier := s.chargeFor(key)
	used := s.used - earlier + entryCost + len(key) + len(body)
	if used > capacity {
		return http.StatusRequestEntityTooLarge
	}
	s.values[key], s.used = body, used
	if earlier == 0 {
		return http.StatusCreated
	}
	return http.StatusNoContent
}

func (s *store) remove(key string) (status int) {
	s.Lock()
	defer s.Unlock()
	charge := s.chargeFor(key)
	if charge == 0 {
		return http.StatusNotFound
	}
	s.used -= charge
	delete(s.values, key)
	return http.StatusNoContent
}

func (s *store) chargeFor(key string) int {
	if found, isThere := s.values[key]; isThere {
		return entryCost + len(key) + len(found)
	}
	return 0
}
