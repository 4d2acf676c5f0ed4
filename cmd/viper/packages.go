package main

type addCommand struct{}

type removeCommand struct{}

type updateCommand struct{}
