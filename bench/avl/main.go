//go:build ignore

// Insert into, search and remove from a balanced tree of collected nodes.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var seed uint64 = 42

func rnd() uint64 {
	seed = seed*6364136223846793005 + 1442695040888963407
	return seed >> 33
}

type Node struct {
	key         uint64
	height      int32
	left, right *Node
}

func height(node *Node) int32 {
	if node == nil {
		return 0
	}
	return node.height
}

func update(node *Node) { node.height = 1 + max(height(node.left), height(node.right)) }

func rotateRight(node *Node) *Node {
	top := node.left
	node.left = top.right
	top.right = node
	update(node)
	update(top)
	return top
}

func rotateLeft(node *Node) *Node {
	top := node.right
	node.right = top.left
	top.left = node
	update(node)
	update(top)
	return top
}

func balance(node *Node) *Node {
	update(node)
	tilt := height(node.left) - height(node.right)
	if tilt > 1 {
		if height(node.left.left) < height(node.left.right) {
			node.left = rotateLeft(node.left)
		}
		return rotateRight(node)
	}
	if tilt < -1 {
		if height(node.right.right) < height(node.right.left) {
			node.right = rotateRight(node.right)
		}
		return rotateLeft(node)
	}
	return node
}

func insert(node *Node, key uint64) *Node {
	if node == nil {
		return &Node{key: key, height: 1}
	}
	if key < node.key {
		node.left = insert(node.left, key)
	} else if key > node.key {
		node.right = insert(node.right, key)
	}
	return balance(node)
}

func remove(node *Node, key uint64) *Node {
	switch {
	case node == nil:
		return nil
	case key < node.key:
		node.left = remove(node.left, key)
	case key > node.key:
		node.right = remove(node.right, key)
	case node.left == nil:
		return node.right
	case node.right == nil:
		return node.left
	default:
		least := node.right
		for least.left != nil {
			least = least.left
		}
		node.key = least.key
		node.right = remove(node.right, node.key)
	}
	return balance(node)
}

func contains(node *Node, key uint64) bool {
	for node != nil && node.key != key {
		if key < node.key {
			node = node.left
		} else {
			node = node.right
		}
	}
	return node != nil
}

func main() {
	if len(os.Args) != 2 {
		os.Exit(2)
	}
	n, _ := strconv.Atoi(os.Args[1])
	var root *Node
	var found uint64
	for range n {
		root = insert(root, rnd()%65536)
		root = remove(root, rnd()%65536)
		if contains(root, rnd()%65536) {
			found++
		}
	}
	fmt.Println("avl", found, height(root))
}
