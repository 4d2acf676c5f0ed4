package backend

import (
	"bytes"

	"github.com/viper/viper/internal/ir"
)

// Chunk is a stretch of a global's contents: an address, some bytes, or with neither, zeros.
type Chunk struct {
	Size  int64
	Reloc *ir.Reloc
	Data  []byte
}

// longZeros is the length from which a run of zeros is counted instead of spelled out.
const longZeros = 32

// Chunks cuts a global's contents into stretches. An empty global gets one byte, so that it has an address of its own.
func Chunks(g *ir.Global, pointerSize int64) []Chunk {
	var chunks []Chunk
	var at int64
	fill := func(end int64) {
		have := int64(len(g.Data))
		data := bytes.TrimRight(g.Data[min(at, have):min(end, have)], "\x00")
		zeros := end - at - int64(len(data))
		if len(data) > 0 && zeros < longZeros {
			data, zeros = append(bytes.Clone(data), make([]byte, zeros)...), 0
		}
		if len(data) > 0 {
			chunks = append(chunks, Chunk{Size: int64(len(data)), Data: data})
		}
		if zeros > 0 {
			chunks = append(chunks, Chunk{Size: zeros})
		}
	}
	for k := range g.Relocs {
		fill(g.Relocs[k].Offset)
		chunks = append(chunks, Chunk{Size: pointerSize, Reloc: &g.Relocs[k]})
		at = g.Relocs[k].Offset + pointerSize
	}
	fill(max(g.Size, 1))
	return chunks
}
