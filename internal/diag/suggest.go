package diag

import "strings"

// maxSuggested keeps the quadratic comparison away from absurd names.
const maxSuggested = 128

// Suggest returns the candidate that name most likely misspells, or "". The order of the candidates does not matter.
func Suggest(name string, candidates []string) string {
	typed := []rune(strings.ToLower(name))
	if len(typed) > maxSuggested {
		return ""
	}
	best, limit := "", len(typed)/3
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if candidate == name || max(len(known)-len(typed), len(typed)-len(known)) > limit {
			continue
		}
		if d := distance(typed, known); d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// distance counts insertions, deletions, replacements and swaps of neighbours.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(old[j], old[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
