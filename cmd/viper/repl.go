package main

type replCommand struct{}
