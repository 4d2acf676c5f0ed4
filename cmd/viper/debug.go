package main

type debugCommand struct{}
