package ir

// Dominance answers in constant time whether one node of a graph dominates another.
// A node's subtree of the dominator tree is numbered from first up to, but without, first+size.
type Dominance struct{ first, size []int32 }

// Dominates reports whether every path to b passes through a.
func (d Dominance) Dominates(a, b int32) bool {
	return d.first[a] <= d.first[b] && d.first[b] < d.first[a]+d.size[a]
}

// NewDominance takes the successors of each node, all of which node 0 must reach.
func NewDominance(successors [][]int32) Dominance {
	order, idom := immediateDominators(successors)
	n := len(order)
	d := Dominance{make([]int32, n), make([]int32, n)}
	for k := n - 1; k >= 0; k-- {
		d.size[order[k]]++
		if k > 0 {
			d.size[order[idom[k]]] += d.size[order[k]]
		}
	}
	used := make([]int32, n)
	for k := 1; k < n; k++ {
		node, above := order[k], order[idom[k]]
		d.first[node] = d.first[above] + 1 + used[above]
		used[above] += d.size[node]
	}
	return d
}

// depthFirst numbers the nodes in preorder, and gives parents and predecessors by those numbers.
func depthFirst(successors [][]int32) (order, parent []int32, predecessors [][]int32) {
	number := make([]int32, len(successors)) // plus one
	predecessors = make([][]int32, len(successors))
	type edge struct{ from, to int32 }
	for stack := []edge{{0, 0}}; len(stack) > 0; {
		e := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if number[e.to] == 0 {
			for _, next := range successors[e.to] {
				stack = append(stack, edge{int32(len(order)), next})
			}
			order, parent = append(order, e.to), append(parent, e.from)
			number[e.to] = int32(len(order))
		}
		predecessors[number[e.to]-1] = append(predecessors[number[e.to]-1], e.from)
	}
	return order, parent, predecessors
}

// immediateDominators is Lengauer and Tarjan's algorithm with path compression. idom is in preorder numbers.
func immediateDominators(successors [][]int32) (order, idom []int32) {
	order, parent, predecessors := depthFirst(successors)
	n := int32(len(order))
	semi, best, ancestor, buckets := make([]int32, n), make([]int32, n), make([]int32, n), make([][]int32, n)
	idom = make([]int32, n)
	for v := range n {
		semi[v], best[v], ancestor[v] = v, v, -1
	}
	var path []int32
	lowest := func(v int32) int32 {
		path = path[:0]
		for u := v; ancestor[u] >= 0 && ancestor[ancestor[u]] >= 0; u = ancestor[u] {
			path = append(path, u)
		}
		for k := len(path) - 1; k >= 0; k-- {
			u, above := path[k], ancestor[path[k]]
			if semi[best[above]] < semi[best[u]] {
				best[u] = best[above]
			}
			ancestor[u] = ancestor[above]
		}
		return best[v]
	}
	for w := n - 1; w > 0; w-- {
		for _, v := range predecessors[w] {
			semi[w] = min(semi[w], semi[lowest(v)])
		}
		buckets[semi[w]] = append(buckets[semi[w]], w)
		ancestor[w] = parent[w]
		for _, v := range buckets[parent[w]] {
			idom[v] = parent[w]
			if u := lowest(v); semi[u] < semi[v] {
				idom[v] = u
			}
		}
		buckets[parent[w]] = nil
	}
	for w := int32(1); w < n; w++ {
		if idom[w] != semi[w] {
			idom[w] = idom[idom[w]]
		}
	}
	return order, idom
}
