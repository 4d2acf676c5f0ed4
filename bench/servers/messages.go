package main

import (
	"fmt"
	"os/exec"
	"time"
)

// This file times the numbers from 0 up on their way from one thread to another, which adds them.

const (
	messages      = 2_000_000
	queueCapacity = 1024
	messagesTotal = messages * (messages - 1) / 2
)

// queueRate runs messages.vp, which prints the total and the seconds.
func queueRate(program string) func() (float64, error) {
	return func() (float64, error) {
		out, err := exec.Command(program, fmt.Sprint(messages), fmt.Sprint(queueCapacity)).Output()
		if err != nil {
			return 0, err
		}
		var total int64
		var elapsed float64
		if _, err := fmt.Sscan(string(out), &total, &elapsed); err != nil {
			return 0, err
		}
		return rateOf(total, elapsed)
	}
}

func channelRate() (float64, error) {
	began := time.Now()
	numbers := make(chan int32, queueCapacity)
	go func() {
		defer close(numbers)
		for i := range int32(messages) {
			numbers <- i
		}
	}()
	var total int64
	for number := range numbers {
		total += int64(number)
	}
	return rateOf(total, time.Since(began).Seconds())
}

func rateOf(total int64, elapsed float64) (float64, error) {
	if total != messagesTotal {
		return 0, fmt.Errorf("the total is %d", total)
	}
	return messages / elapsed, nil
}
