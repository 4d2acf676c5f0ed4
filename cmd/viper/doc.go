package main

type docCommand struct{}
